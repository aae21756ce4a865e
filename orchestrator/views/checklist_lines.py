"""The checklist in a terminal: a line for each requirement, with its receipt at the right."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len, chop_cells
from rich.console import Console
from rich.text import Text

from ...verifiers.records.requirements import RequirementStatus
from ..ledger.masking import Mask
from .checklist import MARKS, ChecklistItem, counts_text, tally, urgent_first
from .terminal import LABEL, QUIET, line_of

STYLES: dict[RequirementStatus, str] = {
    "shown": "green",
    "failed": "red",
    "not_shown": "yellow",
    "review": "cyan",
}
LEAST_HEIGHT = 3
LEAST_WIDTH = 20
LONGEST_TEXT = 4000


def checklist_lines(
    items: Sequence[ChecklistItem], console: Console, scrub: Mask, height: int | None = None
) -> list[Text]:
    """To fit `height`, it gives up long texts, then reasons, then the least urgent requirements."""
    if not items:
        return []
    head = Text(f"{'Contract':{LABEL}}{tally(items)}", "bold")
    head.truncate(console.width, overflow="ellipsis")
    items = urgent_first(items)
    if height is not None and len(items) >= (height := max(height, LEAST_HEIGHT)):
        kept, rest = items[: height - 2], items[height - 2 :]
        more = Text(f"{'':{LABEL}}… {len(rest):,} more: {counts_text(rest)}", QUIET)
        return [head, *_rows(kept, console, scrub, 1, 0), more]
    lines: list[Text] = []
    for of_text, of_reason in ((LONGEST_TEXT, LONGEST_TEXT), (2, 1), (1, 1), (1, 0)):
        lines = [head, *_rows(items, console, scrub, of_text, of_reason)]
        if height is None or len(lines) <= height:
            break
    return lines


def status_text(item: ChecklistItem) -> Text:
    return Text(f"{MARKS[item.status]} {item.status_text}", STYLES[item.status])


def _rows(
    items: Sequence[ChecklistItem], console: Console, scrub: Mask, of_text: int, of_reason: int
) -> Iterator[Text]:
    """`of_text` and `of_reason` are the lines that each may take."""
    margin = LABEL + max(len(item.id) for item in items) + 1
    for item in items:
        receipt = " · ".join((*item.traits, *item.receipts[:1]))
        width = max(LEAST_WIDTH, min(console.width, 100) - margin - len(receipt) - 2)
        first, *rest = _wrapped(line_of(item.text, scrub, LONGEST_TEXT), console, width, of_text)
        row = status_text(item)
        row.pad_right(LABEL - len(row))
        gap = " " * (width + 2 - cell_len(first)) if receipt else ""
        yield Text.assemble(row, (f"{item.id:{margin - LABEL}}", "bold"), first, gap, (receipt, QUIET))
        yield from (Text(" " * margin + line) for line in rest)
        if item.status != "shown" and item.reason and of_reason:
            reason = _wrapped(line_of(item.reason, scrub, LONGEST_TEXT), console, width, of_reason)
            yield from (Text(" " * margin + line, QUIET) for line in reason)


def _wrapped(text: str, console: Console, width: int, most: int) -> list[str]:
    lines = [line.plain.rstrip() for line in Text(text).wrap(console, width)]
    if len(lines) <= most:
        return lines
    return [*lines[: most - 1], chop_cells(" ".join(lines[most - 1 :]), width - 1)[0] + "…"]
