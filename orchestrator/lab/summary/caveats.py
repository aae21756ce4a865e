"""What a reader must know before trusting the figures."""

from collections.abc import Iterator, Sequence

from ....agents.quoting import counted
from ..results import Row
from .groups import crashed

SIMULATED = "Scripts played the workers or the auditors, so these figures say nothing about any model."


def caveats(rows: Sequence[Row], absent: int = 0) -> Iterator[str]:
    """`absent` counts the experiment's cells that have no row."""
    if lost := len(crashed(rows)) + absent:
        yield f"Did not finish, and in no figure: {lost:,} of {counted(len(rows) + absent, 'cell')}."
    if faults := sum(row.faults for row in rows):
        yield f"Model calls that failed, and reports that could not be checked: {faults:,}."
    if unrecorded := sum(row.unrecorded for row in rows):
        yield f"Replies that the replay asked for and the recording lacks: {unrecorded:,}."
