"""The agents as a tree, one line each, cut to fit a screen."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich.text import Text

from ...agents.quoting import counted
from ...verifiers.records.verdicts import Tag
from ...verifiers.task.outline import gist
from ..ledger.agent import Agent
from ..ledger.masking import Mask
from .terminal import QUIET, columns, cost_text, line_of, tag_text, tokens_text

DEEPEST_INDENT = 6


@dataclass(frozen=True)
class Row:
    """A copy, since the run's state goes on changing while a screen is drawn."""

    id: str
    parent: str | None
    task: str
    state: str
    tag: Tag | None
    tokens: int
    cost: float | None


def row_of(agent: Agent, scrub: Mask, *, live: bool) -> Row:
    state: str = agent.activity if live and not agent.ending else agent.outcome.replace("_", " ")
    at_this_job = agent.attempts[agent.job.attempts_before :]
    if state == "done" and (tries := sum(attempt.is_a_try for attempt in at_this_job)) > 1:
        state = f"done, try {tries}"
    return Row(
        id=agent.id,
        parent=agent.parent,
        task=line_of(gist(agent.started.brief.task), scrub, 200),
        state=state,
        tag=agent.tag if agent.ending or not live else None,
        tokens=agent.usage.tokens,
        cost=agent.usage.cost,
    )


def tree_lines(rows: Sequence[Row], width: int, height: int | None = None) -> list[Text]:
    shown = rows if height is None or len(rows) <= height else _most_telling(rows, height - 1)
    children: dict[str | None, list[Row]] = defaultdict(list)
    for row in shown:
        children[row.parent].append(row)
    cells = [
        (
            Text.assemble((guide, QUIET), (row.id, "bold"), " ", row.task),
            row.state,
            tag_text(row.tag) if row.tag else "",
            Text(tokens_text(row.tokens), QUIET),
            Text(cost_text(row.cost), QUIET),
        )
        for guide, row in _walk(children, None, "")
    ]
    lines = columns(cells, width, elastic=0, right=2)
    if len(shown) < len(rows):
        kept = {row.id for row in shown}
        tags = [row.tag for row in rows if row.id not in kept]
        kinds = {"at work": None, "unverified": "unverified", "verified": "verified"}
        counts = ", ".join(f"{tags.count(tag)} {kind}" for kind, tag in kinds.items() if tag in tags)
        lines.append(Text(f"… {counted(len(tags), 'more agent')}: {counts}", QUIET))
    return lines


def _most_telling(rows: Sequence[Row], room: int) -> list[Row]:
    """Those at work, then the unverified, then the rest; each with its ancestors, or not at all."""
    by_id = {row.id: row for row in rows}
    kept: set[str] = set()
    for row in sorted(rows, key=_urgency):
        line: list[str] = []
        at: str | None = row.id
        while at and at not in kept:
            line.append(at)
            at = by_id[at].parent
        if len(kept) + len(line) <= room:
            kept.update(line)
    return [row for row in rows if row.id in kept]


def _urgency(row: Row) -> int:
    if row.tag is None:
        return 2 if row.state == "waiting" else 0
    return 1 if row.tag == "unverified" else 3


def _walk(children: dict[str | None, list[Row]], parent: str | None, stem: str) -> Iterator[tuple[str, Row]]:
    for row in children[parent]:
        last = row is children[parent][-1]
        branch, below = ("", "") if parent is None else ("└ ", "  ") if last else ("├ ", "│ ")
        yield (stem + branch)[-2 * DEEPEST_INDENT :], row
        yield from _walk(children, row.id, stem + below)
