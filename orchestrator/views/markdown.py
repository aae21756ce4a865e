"""A run as a pull request's body. Others read it, so it holds no output and nothing of a hidden check."""

import re
from collections.abc import Iterator, Sequence

from ...agents.quoting import counted, one_line
from ...sandboxes.receipts import Receipt
from ..ledger.agent import Agent
from ..ledger.runs import Recording
from ..ledger.state import RunState
from ..masking import Mask, scrubber
from ..risk import reading_order
from ..tracing.graph import ClaimGraph, last_claims
from .attention import attention
from .terminal import SCRIPTED, cost_text, time_text, tokens_text
from .words import branch_text, outcome_text, read_first

LONGEST_BODY = 60_000
"""GitHub takes 65,536 characters."""
MOST_ROWS = 40
MOST_DETAILS = 6
SYNTAX = re.compile(r"[\\`*_\[\]|~$]|^[-+=]|(?<=\d)[.)](?= |$)|:(?=//)|(?<=www)\.", re.IGNORECASE)
ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "#": "&#35;"})
REFERENCE = re.compile(r"(@|&#35;|\bGH-)(?=\w)", re.IGNORECASE)


def pull_request_body(recording: Recording) -> str:
    body = "\n".join(_Body(recording).lines())
    if len(body) > LONGEST_BODY:
        body = body[:LONGEST_BODY].rpartition("\n")[0] + "\n\nCut short; `countersign report` has the rest."
    return body + "\n"


def public_scrubber(state: RunState) -> Mask:
    scrub = scrubber(state)
    visible = (*state.settings.checks, *state.settings.final_checks)
    hidden = {*state.started.settings.hidden_checks, *state.settings.hidden_checks}.difference(visible)

    def public(text: str) -> str:
        for command in sorted(hidden, key=len, reverse=True):
            text = text.replace(command, "[hidden check]")
        return scrub(text)

    return public


def inert(line: str) -> str:
    """No markup, link or image comes of it, and no mention or closing keyword takes effect."""
    return REFERENCE.sub(r"\1&#8203;", SYNTAX.sub(r"\\\g<0>", line).translate(ENTITIES))


class _Body:
    def __init__(self, recording: Recording) -> None:
        self._recording, self._state = recording, recording.state
        self._scrub = public_scrubber(recording.state)

    def lines(self) -> Iterator[str]:
        state, root = self._state, self._state.root
        verified = state.ended and state.ended.tag == "verified" and not self._recording.damage
        yield f"## {'✓ VERIFIED' if verified else '✗ UNVERIFIED'}: {outcome_text(state)}\n"
        if state.started.scripted:
            yield f"**{SCRIPTED}**\n"
        yield f"**Task:** {self._text(root.brief.task if root else state.started.task, 2000)}\n"
        grounds = f"The tag rests on {root.verdict.grounds}. " if verified and root and root.verdict else ""
        yield f"{grounds}{branch_text(state)}\n"
        yield from self._attention()
        if root and root.verdict:
            yield from self._report(root)
        if len(state.agents) > 1 and root:
            yield "### Agents\n"
            if first := read_first(reading_order(state)):
                yield f"Read first: {first}. Risk only sorts, and has no part in a tag.\n"
            yield from _capped([self._agent(agent) for agent in (root, *state.descendants(root))])
        cost = "cost unknown" if state.usage.cost is None else inert(cost_text(state.usage.cost))
        spent = f"{tokens_text(state.usage.tokens)} tokens, {cost}, {time_text(state.seconds)}"
        commit = f" at `{state.ended.commit[:12]}`" if state.ended else ""
        yield f"---\n\nCountersign run `{state.started.run}`{commit}: {counted(len(state.agents), 'agent')},"
        yield f"{spent}. `countersign verify` checks it again."

    def _attention(self) -> Iterator[str]:
        points = attention(self._recording, self._scrub)
        if points:
            yield "### Needs your attention\n"
            yield from _capped(
                [
                    "\n  - ".join((f"- **{point.title}**", *map(self._text, point.details[:MOST_DETAILS])))
                    + (f"\n  - and {more} more" if (more := len(point.details) - MOST_DETAILS) > 0 else "")
                    for point in points
                ]
            )

    def _report(self, root: Agent) -> Iterator[str]:
        if not (report := root.attempts[-1].reported.report).by_code:
            yield "### The agent's words\n"
            lines = self._scrub(report.summary).splitlines()
            yield from _capped([f"> {self._text(line, 1000)}  " for line in lines])
        graph, claims = ClaimGraph(self._state), last_claims(root)
        if claims:
            yield "### Claims\n\n| Claim | Status | Evidence |\n|---|---|---|"
            yield from _capped(
                [
                    f"| {claim.id} {self._text(claim.text, 200)} | {graph.standing(claim)} "
                    f"| {self._text(claim.reason)} |"
                    for claim in claims
                ]
            )
        cited = dict.fromkeys(name for claim in claims for name in claim.receipts)
        assert root.verdict
        cited |= dict.fromkeys(tried.receipt for tried in root.verdict.demands if tried.receipt)
        receipts = (self._state.receipts[name] for name in cited if name in self._state.receipts)
        if rows := [self._receipt(receipt) for receipt in receipts if receipt.purpose != "hidden"]:
            yield "### Receipts\n\n| Receipt | Command | Tree | Result |\n|---|---|---|---|"
            yield from _capped(rows)

    def _receipt(self, receipt: Receipt) -> str:
        result = (
            receipt.ending.replace("_", " ") if receipt.exit_code is None else f"exit {receipt.exit_code}"
        )
        if tests := receipt.tests:
            result += f", {len(tests.passed)} passed, {len(tests.failed) + len(tests.broken)} failed"
        where = (
            "the base" if self._state.root and receipt.tree_before == self._state.root.started.tree else ""
        )
        command = f"<code>{self._text(receipt.command, 120)}</code>"
        tree = where or f"`{receipt.tree_before[:8]}`"
        return f"| {receipt.id} ({receipt.purpose}) | {command} | {tree} | {result} |"

    def _agent(self, agent: Agent) -> str:
        tag = "✓ verified" if agent.tag == "verified" else "✗ **unverified**"
        return f"{'  ' * agent.depth}- {agent.id} {tag}: {self._text(agent.brief.task, 120)}"

    def _text(self, text: str, limit: int = 400) -> str:
        return inert(one_line(self._scrub(text), limit))


def _capped(lines: Sequence[str]) -> Iterator[str]:
    yield from lines[:MOST_ROWS]
    yield f"\nAnd {len(lines) - MOST_ROWS:,} more.\n" if len(lines) > MOST_ROWS else ""
