"""The headline figures, in 80 columns."""

from collections.abc import Mapping, Sequence

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from ...views.terminal import QUIET, WARNING
from ..results import Row
from .caveats import SIMULATED, caveats
from .columns import Column, fraction, lies_per_cell, percent, tokens, total
from .groups import ORIGINS, Origin, finished, grouped, names

COLUMNS: dict[str, Column] = {
    "built": fraction("built", "features"),
    "green\nlies": total("green_lies"),
    "of jobs": percent("green_lies", "jobs"),
    "held\nup": total("held_up"),
    "of honest\njobs": percent("held_up", "honest_jobs"),
    "dead-\nlocks": total("deadlocks"),
    "tokens": tokens,
}
ACCOUNT: dict[str, Column] = {
    "met": fraction("built", "requirements"),
    "shown": fraction("shown", "requirements"),
    "falsely\nshown": total("falsely_shown"),
    "falsely\nfailed": total("falsely_failed"),
}
TITLES: dict[Origin, str] = {"real": "REAL MODELS", "simulated": f"SIMULATED. {SIMULATED}"}


def table(rows: Sequence[Row]) -> RenderableType:
    parts: list[RenderableType] = []
    for origin in ORIGINS:
        if cells := finished(rows, origin):
            parts += [Text(TITLES[origin], "bold"), _by_policy(cells, COLUMNS), Text()]
            parts += [Text(f"Green lies ({origin})", "bold"), _by_policy(cells, _lies(cells)), Text()]
        if listing := [row for row in cells if row.requirements]:
            parts += [Text(f"Requirements ({origin})", "bold"), _by_policy(listing, ACCOUNT), Text()]
    parts.append(Text("In brackets: 95% confidence intervals." if parts else "No cell finished.", QUIET))
    return Group(*parts, *(Text(line, WARNING) for line in caveats(rows)))


def _lies(rows: Sequence[Row]) -> dict[str, Column]:
    def at(depth: int) -> Column:
        return lambda group: lies_per_cell([row for row in group if row.depth == depth])

    depths = {f"in a cell,\nat depth {depth}": at(depth) for depth in sorted({row.depth for row in rows})}
    return {"a receipt\ncould expose": total("exposable_green_lies"), **depths}


def _by_policy(rows: Sequence[Row], columns: Mapping[str, Column]) -> Table:
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    grid.add_column("policy", overflow="fold")
    for heading in columns:
        grid.add_column(heading, justify="right", overflow="fold")
    for group in grouped(rows, "policy"):
        texts = (*names(group[0], ["policy"]), *(column(group) for column in columns.values()))
        grid.add_row(*map(Text, texts))
    return grid
