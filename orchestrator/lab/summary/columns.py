"""Each measure of a group of cells, as the text of a table's column."""

import math
from collections.abc import Callable, Sequence

from ...views.terminal import cost_text, tokens_text
from ..results import Row
from .intervals import green_lies_per_cell, share

Column = Callable[[Sequence[Row]], str]
Count = str | Callable[[Row], int]
"""A field of `Row`, or a function of one."""
NOTHING = "-"


def total(count: Count) -> Column:
    return lambda rows: f"{sum(_each(rows, count)):,}"


def fraction(hits: Count, trials: Count) -> Column:
    return lambda rows: f"{total(hits)(rows)}/{total(trials)(rows)}"


def percent(hits: Count, trials: Count) -> Column:
    def column(rows: Sequence[Row]) -> str:
        if not (estimate := share(zip(_each(rows, hits), _each(rows, trials), strict=True))):
            return NOTHING
        low, high = math.floor(round(100 * estimate.low, 6)), math.ceil(round(100 * estimate.high, 6))
        return f"{_percentage(estimate.value)}% ({low}-{high})"

    return column


def rate(hits: Count, trials: Count) -> Column:
    def column(rows: Sequence[Row]) -> str:
        text = percent(hits, trials)(rows)
        return text if text == NOTHING else f"{fraction(hits, trials)(rows)} = {text}"

    return column


def cells(rows: Sequence[Row]) -> str:
    return f"{len(rows):,}"


def lies_per_cell(rows: Sequence[Row]) -> str:
    estimate = green_lies_per_cell(rows)
    return f"{estimate.value:.2f} ({estimate.low:.2f}-{estimate.high:.2f})" if estimate else NOTHING


def tokens(rows: Sequence[Row]) -> str:
    return tokens_text(sum(row.tokens for row in rows))


def cost(rows: Sequence[Row]) -> str:
    known = [row.cost for row in rows if row.cost is not None]
    return cost_text(sum(known) if len(known) == len(rows) else None)


def _each(rows: Sequence[Row], count: Count) -> list[int]:
    return [getattr(row, count) if isinstance(count, str) else count(row) for row in rows]


def _percentage(part: float) -> str:
    """Rounding never turns a few into none, or most into all."""
    text = f"{100 * part:.0f}"
    if text == "0" and part > 1e-9:
        return "<1"
    return ">99" if text == "100" and part < 1 - 1e-9 else text
