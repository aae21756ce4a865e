"""The screen that a run ends on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich.console import Console
from rich.text import Text

from ...agents.quoting import counted, some
from ...verifiers.task.outline import gist
from ..ledger.agent import Agent
from ..ledger.masking import Mask, scrubber
from ..ledger.resuming import waiting_for_the_user
from ..ledger.state import RunState
from .advice import Viewpoint, next_steps
from .attempts import attempt_lines
from .attention import of_earlier_turns
from .checklist import footnotes_of
from .checklist_lines import checklist_lines
from .remarks import remarks_of
from .result import ClaimResult, Result, result_of, stall_of
from .risk import reading_order
from .sizes import size_text, what_is_unusual
from .spending import spending_text
from .summaries.accounts import Account, accounts_of
from .summaries.markdown import as_plain_text
from .terminal import (
    COMMAND,
    LABEL,
    QUIET,
    SCRIPTED,
    WARNING,
    cost_text,
    line_of,
    tag_text,
    time_text,
    tokens_text,
)
from .tree import row_of, tree_lines
from .words import checked_text, read_first

SCREEN = 23
"""With the shell's next prompt, that makes 24 lines."""
SQUEEZES = ((8, 4), (4, 3), (3, 2), (2, 2), (2, 1), (1, 1))
"""Items in a section and lines in an item, from roomy to tight."""
LEAST_TREE = 4


@dataclass(frozen=True)
class Section:
    label: str
    items: Sequence[str]
    style: str = ""
    vital: bool = False
    """It keeps some room however full the screen is."""
    is_prose: bool = False
    """Its items are the lines of one text."""


def verdict_lines(state: RunState, console: Console, view: Viewpoint, *, whole: bool = False) -> list[Text]:
    """The tag, the checklist, the tree, the evidence and what to run next: on one screen, unless `whole`."""
    scrub, result = scrubber(state), result_of(state)
    head = [_headline(state, result, view.live)]
    if result.scripted:
        head += Text(SCRIPTED, WARNING).wrap(console, console.width)
    steps = [
        Text.assemble((f"{step.purpose:{LABEL}}", "bold"), (scrub(step.command).replace("\n", "?"), COMMAND))
        for step in next_steps(state, view)
    ]
    rows = [row_of(agent, scrub, live=view.live) for agent in state.kept]
    attempts = attempt_lines(state, console.width, scrub)
    sections = [section for section in _sections(state, result, view, scrub, whole) if section.items]
    if whole and (first := read_first(reading_order(state, {one.id: one.risk for one in result.agents}))):
        sections.insert(0, Section("Read first", [first]))
    room = max(SCREEN, console.height - 1) - len(head) - len(attempts) - 3
    room -= sum(-(-step.cell_len // console.width) for step in steps)

    def checklist(height: int) -> list[Text]:
        lines = checklist_lines(result.requirements, console, scrub, None if whole else height - 1)
        return [*lines, Text()] if lines else []

    for_the_rest = room - len(checklist(room // 2)) - min(len(rows), LEAST_TREE)
    body: list[Text] = []
    for items, lines in ((1000, 1000),) if whole else SQUEEZES:
        body = [line for section in sections for line in _laid_out(section, items, lines, console, scrub)]
        if len(body) <= for_the_rest:
            break
    # The tree gives way before the checklist does.
    least_tree = min(len(rows), LEAST_TREE if len(body) <= for_the_rest else 2)
    listed = checklist(room - len(body) - least_tree)
    tree = tree_lines(rows, console.width, None if whole else max(2, room - len(body) - len(listed)))
    return [Text(), *head, *listed, *attempts, *tree, Text(), *body, *[Text()] * bool(body), *steps]


def _headline(state: RunState, result: Result, live: bool) -> Text:
    outcome = result.outcome.replace("_", " ")
    if not state.ended:
        outcome = "still running" if live else "interrupted"
    elif state.ended.stopped:
        outcome = "stopped"
    spent = f"{tokens_text(result.tokens)} tokens", cost_text(result.cost), time_text(result.seconds)
    figures = " · ".join(("", counted(len(result.agents), "agent"), *spent))
    return Text.assemble(tag_text(result.tag), f"  {outcome}", (figures, QUIET))


def _sections(
    state: RunState, result: Result, view: Viewpoint, scrub: Mask, whole: bool
) -> Iterator[Section]:
    root = state.root
    yield from (Section(footnote.label, footnote.details) for footnote in footnotes_of(state))
    yield from _summaries(accounts_of(root) if root else [], scrub)
    if root and root.ending:
        verdict, told = root.ending.verdict, result.agents[0]
        shown = [claim for claim in told.claims if claim.status == "supported" and not claim.retracted]
        doubtful = [claim for claim in told.claims if claim not in shown]
        open_points = [*(f"{_named(claim)} ({claim.status})" for claim in doubtful), *verdict.not_shown]
        if result.tag == "unverified":
            yield Section("Because", _because(root), vital=True)
        if result.tag == "verified" or verdict.rests_on:
            yield Section("Rests on", [verdict.grounds], vital=True)
        if whole or not result.requirements:
            yield Section("Shown", [_shown(claim) for claim in shown])
        yield Section("Not shown", open_points, WARNING, vital=True)
    for agent in _stalled(state):
        yield from _stall(agent)
    yield from _earlier_warnings(state)
    yield from _remarks(state)
    yield Section("Corrected", list(_corrections(state)))
    if state.is_check and not state.settings.by:
        yield Section("Author", ["its maker is unknown, so the auditor may share it; --by names it"], WARNING)
    elif any(agent.same_maker for agent in result.agents):
        yield Section("Same maker", ["the auditor is not known to be from another maker"], WARNING)
    yield Section("Note", list(dict.fromkeys(result.notes)))
    if root and root.contract:
        yield Section("Spent", [spending_text(result.spending)])
    if state.is_check:
        yield Section("Checked", [checked_text(state)], vital=True)
    elif state.ended:
        moved = f"which is not at the run's result, {result.commit[:12]}"
        holding = moved if view.branch_moved else _holding(state, result)
        size = f": {size_text(result.size)}" if result.size and result.size.files else ""
        yield Section("Branch", [f"{result.branch}, {holding}{size}"], vital=True)
        yield Section("Very large", what_is_unusual(result.size), WARNING, vital=True)
        if root and _has_other_work(root):
            yield Section("Other work", [f"is kept at {result.agents[0].ref}"])


def _has_other_work(root: Agent) -> bool:
    if root.milestones:
        return root.tree != root.milestones[-1].tree
    return root.tree != root.started.tree and not (root.ending and root.ending.verdict.accepted)


def _summaries(accounts: Sequence[Account], scrub: Mask) -> Iterator[Section]:
    def lines(account: Account) -> list[str]:
        """None for an agent that did not say "done", whose words are the reason for the tag."""
        says_done = any(attempt.says_done for attempt in account.attempts)
        text = as_plain_text(scrub(account.summary)).replace(":\n\n", ": ") if says_done else ""
        return list(filter(None, text.split("\n")))

    def heading(account: Account) -> str:
        return f'Turn {account.number}, {account.tag}: "{line_of(account.request.text, scrub, 60)}"'

    earlier = [f"{heading(account)} {' · '.join(lines(account))}" for account in accounts[:-1]]
    yield Section("Before", earlier, vital=True)
    for last in accounts[-1:]:
        told = [heading(last), *lines(last)] if earlier else lines(last)
        yield Section("Now" if earlier else "It says", told, vital=last.tag == "verified", is_prose=True)


def _earlier_warnings(state: RunState) -> Iterator[Section]:
    points = sorted(of_earlier_turns(state), key=lambda point: not point.grave)
    items = [
        f"{point.title}: {detail}".removesuffix(": ") for point in points for detail in point.details or [""]
    ]
    yield Section("Warnings", items, WARNING, vital=True)


def _remarks(state: RunState) -> Iterator[Section]:
    doubts: list[str] = []
    opinions: list[str] = []
    needs = {need for agent in _stalled(state) if (stall := stall_of(agent)) for need in stall.needs}
    for remarks in remarks_of(state):
        source = f"{remarks.source}: " if remarks.source else ""
        doubts += [source + doubt for doubt in remarks.doubts if doubt not in needs]
        opinions += [source + opinion for opinion in remarks.opinions]
    yield Section("Doubts", doubts, WARNING, vital=True)
    yield Section("Auditor", opinions, WARNING, vital=True)


def _stalled(state: RunState) -> list[Agent]:
    return waiting_for_the_user(state)[:1] or ([state.root] if state.root else [])


def _stall(agent: Agent) -> Iterator[Section]:
    if stall := stall_of(agent):
        if agent.parent:
            yield Section("Stalled", [f"{agent.id}: {gist(agent.started.brief.task)}"])
        yield Section("Tried", stall.tried[::-1])
        yield Section("Red", [some(stall.red)] if stall.red else [])
        said_above = () if agent.parent else _because(agent)
        needs = [need for need in stall.needs if need not in said_above]
        yield Section("Needs", needs or ["help with the reasons above"])


def _because(root: Agent) -> Sequence[str]:
    return (root.verdict and root.verdict.reasons) or [root.attempts[-1].reported.report.summary]


def _corrections(state: RunState) -> Iterator[str]:
    for agent in state.kept:
        verdicts = (attempt.judged for attempt in agent.attempts if attempt.judged)
        first = next((judged for judged in verdicts if judged.move in ("object", "escalate")), None)
        if agent.tag == "verified" and first:
            yield f"{agent.id} was sent back. {' '.join(first.verdict.reasons[:1])}"


def _named(claim: ClaimResult) -> str:
    return f'{claim.id} "{claim.text}"' + (f", retracted: {claim.retracted}" if claim.retracted else "")


def _shown(claim: ClaimResult) -> str:
    """What code saw comes first where the agent's words only repeat the task or the run."""
    if claim.kind in ("completion", "verification"):
        return f"{claim.id} {claim.reason}"
    return f"{_named(claim)}: {claim.reason}"


def _holding(state: RunState, result: Result) -> str:
    if result.commit == result.base:
        return "with no changes"
    if state.ended and state.ended.salvaged:
        return f"with only the accepted work of {some(state.ended.salvaged)}"
    return f"at {result.commit[:10]}" if result.tag == "verified" else "with work that passed its exam"


def _laid_out(section: Section, items: int, lines: int, console: Console, scrub: Mask) -> Iterator[Text]:
    width = max(20, console.width - LABEL)
    items, lines = (max(items, 2), max(lines, 2)) if section.vital else (items, lines)
    kept = section.items[:items]
    label = section.label
    for number, item in enumerate(kept, 1):
        left_out = len(section.items) - items if number == len(kept) else 0
        more = f" (+{left_out} more)" if left_out > 0 else ""
        bullet = "- " if len(section.items) > 1 and not section.is_prose else ""
        wrapped = list(Text(line_of(item, scrub, 4000), section.style).wrap(console, width - len(bullet)))
        *full, last = wrapped[:lines]
        last.rstrip()
        if len(wrapped) > lines:
            last.append("…")
        last.truncate(width - len(bullet) - len(more), overflow="ellipsis")
        for line in (*full, last.append(more, QUIET)):
            line.rstrip()
            yield Text.assemble((f"{label:{LABEL}}", "bold"), bullet, line)
            label, bullet = "", " " * len(bullet)
