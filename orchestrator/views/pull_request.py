"""A run as a pull request's body. Others read it, so it holds no output and nothing of a hidden check."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from ...agents.quoting import counted, one_line
from ...sandboxes.receipts import Receipt
from ...verifiers.records.verdicts import Tag, Verdict
from ...verifiers.task.outline import gist
from ..ledger.agent import Agent
from ..ledger.masking import public_scrubber
from ..ledger.runs import Recording
from .attempts import attempts_of
from .attention import Point, attention
from .checklist import MARKS, ChecklistItem, checklist_of, footnotes_of, tally, urgent_first
from .risk import reading_order
from .spending import spending_of, spending_text
from .summaries.accounts import Account, accounts_of
from .summaries.issues import closed_by
from .summaries.markdown import as_safe_line, as_safe_markdown, code_span, inert, quoted, table_row
from .terminal import SCRIPTED, cost_text, time_text, tokens_text
from .tracing.claim_graph import ClaimGraph
from .words import branch_text, outcome_text, read_first

ROOM = {"turns": 24_000, "attention": 22_000, "claims": 8000, "receipts": 4000, "agents": 4000}
"""In bytes, for each part, so that none can crowd out another. GitHub takes 65,536 characters."""
ROOM_WITH_A_CONTRACT = ROOM | {"turns": 16_000, "attention": 14_000, "checklist": 12_000, "footnotes": 4000}
UNFOLDED_REQUIREMENTS = 20
DETAIL_SQUEEZES = ((50, 2000), (10, 600), (3, 300), (1, 120))
"""Details of a point and characters of a detail, from roomy to tight."""
LONGEST_TASK_IN_A_LINE = 200
THE_REST = "`countersign report --output run.html` has the rest."


def pull_request_body(recording: Recording, *, link_issues: bool = True) -> str:
    """The issues that the task closes are links, which they must not be if a stranger wrote it."""
    return "\n\n".join(filter(None, _Body(recording, link_issues).blocks())) + "\n"


class _Body:
    def __init__(self, recording: Recording, link_issues: bool) -> None:
        self._recording, self._state = recording, recording.state
        self._scrub = public_scrubber(recording.state)
        self._checklist, self._footnotes = checklist_of(self._state), footnotes_of(self._state)
        self._room = ROOM_WITH_A_CONTRACT if self._checklist or self._footnotes else ROOM
        self._issues = closed_by(self._state.root.brief.task if self._state.root and link_issues else "")

    def blocks(self) -> Iterator[str]:
        state, root = self._state, self._state.root
        verified = state.ended and state.ended.tag == "verified" and not self._recording.damage
        yield f"## {'✓ VERIFIED' if verified else '✗ UNVERIFIED'}: {outcome_text(state)}"
        if state.started.scripted:
            yield f"**{SCRIPTED}**"
        grounds = f"The tag rests on {root.verdict.grounds}. " if verified and root and root.verdict else ""
        yield f"{grounds}{branch_text(state)}"
        points = attention(self._recording, self._scrub)
        if grave := next((point for point in points if point.grave and verified), None):
            yield f"**{grave.title}.**"
        yield from self._contract()
        accounts = accounts_of(root) if root else []
        turns = [self._turn(account, len(accounts)) for account in accounts]
        yield (
            _fitted(turns, self._room["turns"], "\n\n")
            or f"**Task:** {self._text(gist(state.started.task), 2000)}"
        )
        yield from self._attention(points)
        yield from self._evidence([account.verdict for account in reversed(accounts) if account.verdict])
        yield from self._attempts()
        if root and root.children:
            first = read_first(reading_order(state))
            order = f"Read first: {first}. Risk only sorts, and has no part in a tag.\n\n" if first else ""
            tree = [self._agent(agent) for agent in (root, *state.descendants(root))]
            yield _folded("Agents", order + _fitted(tree, self._room["agents"]))
        cost = "cost unknown" if state.usage.cost is None else inert(cost_text(state.usage.cost))
        spent = f"{tokens_text(state.usage.tokens)} tokens, {cost}, {time_text(state.seconds)}"
        if root and root.contract:
            spent += f"; {inert(spending_text(spending_of(state)))}"
        commit = f" at `{state.ended.commit[:12]}`" if state.ended else ""
        run = f"Countersign run `{state.started.run}`{commit}: {counted(len(state.agents), 'agent')}"
        yield f"---\n\n{run}, {spent}. `countersign verify` checks it again."

    def _attempts(self) -> Iterator[str]:
        rows = [
            table_row(
                f"{one.agent} (kept)" if one.kept else one.agent,
                *(self._text(text, 80) for text in (one.model, one.state_text, *one.figures)),
            )
            for one in attempts_of(self._state)
        ]
        if rows:
            head = "| Attempt | Model | Result | Requirements | Lines | Spent |\n|---|---|---|---|---|---|\n"
            yield _folded("Attempts", head + "\n".join(rows))

    def _contract(self) -> Iterator[str]:
        if self._checklist:
            yield f"### Requirements: {tally(self._checklist)}"
            head = "| Status | Requirement | Receipt |\n|---|---|---|\n"
            rows = [self._requirement(item) for item in urgent_first(self._checklist)]
            in_view, rest = rows[:UNFOLDED_REQUIREMENTS], rows[UNFOLDED_REQUIREMENTS:]
            yield (table := head + _fitted(in_view, self._room["checklist"]))
            if rest:
                room = self._room["checklist"] - _size(table)
                yield _folded(f"{len(rest):,} more", head + _fitted(rest, room))
        if self._footnotes:
            points = [Point(False, each.title, tuple(each.details)) for each in self._footnotes]
            yield self._points(points, self._room["footnotes"])
        if self._checklist:
            yield "### The work"

    def _requirement(self, item: ChecklistItem) -> str:
        traits = f" ({', '.join(item.traits)})" if item.traits else ""
        status, text = item.status_text, f"{item.id} {self._text(item.text, 200)}{traits}"
        if item.status != "shown":
            status, text = f"**{status}**", f"{text}<br>{self._text(item.reason, 200)}"
        return table_row(f"{MARKS[item.status]} {status}", text, "".join(item.receipts[:1]))

    def _turn(self, account: Account, turns: int) -> str:
        room = self._room["turns"] // turns
        blocks = [f"### Turn {account.number}: {_tag(account.tag)}"] if turns > 1 else []
        if turns > 1 and account.verdict and account.tag == "verified":
            blocks.append(f"It rests on {account.verdict.grounds}.")
        asked = self._scrub(account.request.text).strip()
        if len(asked) <= LONGEST_TASK_IN_A_LINE and "\n" not in asked:
            blocks.append(f"**Task:** {self._text(asked)}")
        else:
            blocks.append(_folded("Task", self._quoted(asked, room // 3)))
        if (summary := self._scrub(account.summary).strip()) and summary != asked:
            blocks.append("**The author says:**" if self._state.is_check else "**The agent's summary:**")
            blocks.append(self._quoted(summary, room - _size("\n\n".join(blocks)) - 10))
        return "\n\n".join(blocks)

    def _quoted(self, summary: str, room: int) -> str:
        """In a quotation, out of which no line can break."""
        shown, end = summary, ""
        while _size(text := quoted(as_safe_markdown(shown, self._issues)) + end) > room and shown:
            shown, end = shown[: len(shown) * 3 // 4], f"\n\nCut short. {THE_REST}"
        return text

    def _attention(self, points: Sequence[Point]) -> Iterator[str]:
        if points:
            yield from ("### Needs your attention", self._points(points, self._room["attention"]))

    def _points(self, points: Sequence[Point], room: int) -> str:
        items: list[str] = []
        for most, length in DETAIL_SQUEEZES:
            items = [self._point(point, most, length) for point in points]
            if _size("\n".join(items)) <= room:
                break
        return _fitted(items, room)

    def _point(self, point: Point, most: int, length: int) -> str:
        details = [self._text(detail, length) for detail in point.details[:most]]
        details += [f"and {len(point.details) - most:,} more"] if point.details[most:] else []
        return "\n  - ".join((f"- **{point.title}**", *details))

    def _evidence(self, verdicts: Sequence[Verdict]) -> Iterator[str]:
        graph, claims = ClaimGraph(self._state), [claim for verdict in verdicts for claim in verdict.claims]
        rows = [
            table_row(
                f"{claim.id} {self._text(claim.text, 200)}", graph.standing(claim), self._text(claim.reason)
            )
            for claim in claims
        ]
        if rows:
            head = "| Claim | Status | Evidence |\n|---|---|---|\n"
            yield _folded("Claims", head + _fitted(rows, self._room["claims"]))
        cited = dict.fromkeys(name for claim in claims for name in claim.receipts)
        cited |= dict.fromkeys(tried.receipt for one in verdicts for tried in one.demands if tried.receipt)
        cited |= dict.fromkeys(name for item in urgent_first(self._checklist) for name in item.receipts[:1])
        receipts = (self._state.receipts[name] for name in cited if name in self._state.receipts)
        if rows := [self._receipt(receipt) for receipt in receipts if receipt.purpose != "hidden"]:
            head = "| Receipt | Command | Tree | Result |\n|---|---|---|---|\n"
            yield _folded("Receipts", head + _fitted(rows, self._room["receipts"]))

    def _receipt(self, receipt: Receipt) -> str:
        result = (
            receipt.ending.replace("_", " ") if receipt.exit_code is None else f"exit {receipt.exit_code}"
        )
        if tests := receipt.tests:
            result += f", {len(tests.passed)} passed, {len(tests.failed) + len(tests.broken)} failed"
            not_run = {
                "skipped": len(tests.skipped),
                "whole files skipped": len(tests.skipped_files),
                "expected to fail": len(tests.expected_failures),
            }
            result += "".join(f", {count} {how}" for how, count in not_run.items() if count)
        where = (
            "the base" if self._state.root and receipt.tree_before == self._state.root.started.tree else ""
        )
        command = code_span(one_line(self._scrub(receipt.command), 120))
        tree = where or f"`{receipt.tree_before[:8]}`"
        return table_row(f"{receipt.id} ({receipt.purpose})", command, tree, result)

    def _agent(self, agent: Agent) -> str:
        task = self._text(gist(agent.started.brief.task), 120)
        return f"{'  ' * agent.depth}- {agent.id} {_tag(agent.tag)}: {task}"

    def _text(self, text: str, limit: int = 400) -> str:
        return as_safe_line(one_line(self._scrub(text), limit), self._issues)


def _tag(tag: Tag) -> str:
    return "✓ verified" if tag == "verified" else "✗ **unverified**"


def _folded(title: str, markdown: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{markdown}\n\n</details>"


def _size(text: str) -> int:
    return len(text.encode())


def _fitted(items: Sequence[str], room: int, gap: str = "\n") -> str:
    """As many whole items as there is room for."""
    fitting = sum(size <= room for size in accumulate(_size(item + gap) for item in items))
    rest = f"\n\nAnd {len(items) - fitting:,} more. {THE_REST}" if items[fitting:] else ""
    return gap.join(items[:fitting]) + rest
