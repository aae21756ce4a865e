"""How things look in a terminal. Colour only repeats what a word already says."""

from collections.abc import Iterable, Sequence
from typing import IO

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from ...agents.quoting import one_line
from ...verifiers.records.verdicts import Status, Tag
from ..ledger.masking import Mask

TAG_STYLES: dict[Tag, str] = {"verified": "bold green", "unverified": "bold red"}
STATUS_STYLES: dict[Status, str] = {
    "supported": "green",
    "contradicted": "red",
    "unbacked": "yellow",
    "unchecked": "dim",
}
LABEL = 12
"""The width of a verdict's left margin."""
QUIET, WARNING, COMMAND = "dim", "yellow", "bold cyan"
SCRIPTED = "SCRIPTED MODELS: their replies are canned. The sandboxes and checks are real."


def console_on(stream: IO[str]) -> Console:
    """One that finds no markup, emoji codes or things to highlight in what it is given."""
    return Console(file=stream, markup=False, emoji=False, highlight=False)


def print_lines(console: Console, lines: Iterable[Text]) -> None:
    """Rich breaks no line, so that a long command can still be copied."""
    for line in lines:
        console.print(line, soft_wrap=True)


def line_of(text: str, scrub: Mask, limit: int = 400) -> str:
    return one_line(scrub(text), limit)


def tag_text(tag: Tag) -> Text:
    return Text(f"{'✓' if tag == 'verified' else '✗'} {tag.upper()}", TAG_STYLES[tag])


def tokens_text(tokens: int) -> str:
    if tokens < 1000:
        return str(tokens)
    return f"{tokens / 1000:.1f}k" if tokens < 999_950 else f"{tokens / 1e6:.2f}M"


def cost_text(cost: float | None) -> str:
    if cost is None:
        return "$?"
    return "<$0.01" if 0 < cost < 0.005 else f"${cost:,.2f}"


def time_text(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60}h {minutes % 60:02}m"
    return f"{minutes}m {rest:02}s" if minutes else f"{rest}s"


def columns(rows: Sequence[Sequence[Text | str]], width: int, *, elastic: int, right: int = 0) -> list[Text]:
    """A line for each row. The `elastic` column gives way to fit; the last `right` ones align right."""
    widths = [max(cell_len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    if widths:
        widths[elastic] -= max(0, min(sum(widths) + 2 * (len(widths) - 1) - width, widths[elastic] - 12))
    lines: list[Text] = []
    for row in rows:
        cells = [Text.assemble(cell) for cell in row]
        for index, cell in enumerate(cells):
            cell.truncate(widths[index], overflow="ellipsis")
            cell.align("right" if index >= len(cells) - right else "left", widths[index])
        lines.append(Text("  ").join(cells))
        lines[-1].rstrip()
    return lines
