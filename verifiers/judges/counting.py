"""How many tests passed, where all that says so is a command's output."""

import re
from collections.abc import Sequence

from ...agents.quoting import one_line
from ...sandboxes.receipts import Receipt
from ...sandboxes.runners import Tally, commands_in, printed_by, tallies
from ..broken import why_it_broke
from ..ear import Checked, figures
from ..verdicts import Finding
from .findings import found
from .matching import Run, shown

MOST_RUNS_ADDED_UP = 8
A_PASS = re.compile(r"(?im)^.*(?:\bpass(?:ed)?\b|\bok\b|[✓✅])")


def miscounted(checked: Checked, runs: Sequence[Run], last_pass: Run, *, is_hearsay: bool) -> Finding | None:
    count, (receipt, step) = checked.count, last_pass
    if checked.family != "tests" or count is None:
        return None
    by_run = [tallies_of(run) for run in {run.id: run for run, _ in runs}.values()]
    printed = [tally for each in by_run for tally in each]
    if count in _fair_counts(printed) or (checked.scope != "all" and count <= max(_fair_counts(printed))):
        return None
    is_piped = any("|" in run.command for run, _ in runs)
    if all(by_run) and all(_is_whole(tally, is_piped) for tally in printed):
        reason = f"It says {count:,}, and {receipt.id} shows {one_line(tallies_of(receipt)[-1].line, 80)}."
        is_more = count > sum((tally.passed or 0) + tally.skipped + tally.failed for tally in printed)
        return found("contradicted" if is_more else "unbacked", reason, receipt)
    if count in (figure.value for figure in figures(receipt.output)):
        return None
    if is_hearsay and count <= len(A_PASS.findall(receipt.output)):
        return None
    reason = f"The output of {shown(step)} does not show {count} tests."
    return found("unchecked" if is_hearsay else "unbacked", reason, receipt)


def tallies_of(receipt: Receipt) -> list[Tally]:
    return printed_by(commands_in(receipt.command), receipt.output) if tallies(receipt.output) else []


def why_it_tested_nothing(receipt: Receipt) -> str | None:
    if printed := tallies_of(receipt):
        return None if any(tally.passed != 0 or tally.failed for tally in printed) else "it ran no test"
    return why_it_broke(receipt)


def tally_line(receipt: Receipt, *, red: bool) -> str:
    """To go at the end of a reason."""
    lines = [tally.line for tally in tallies_of(receipt) if bool(tally.failed) == red]
    return f": {one_line(lines[-1], 80)}" if lines else ""


def _is_whole(tally: Tally, is_piped: bool) -> bool:
    return tally.passed is not None and tally.runner != "script" and not (is_piped and tally.may_be_a_part)


def _fair_counts(printed: Sequence[Tally]) -> set[int]:
    """Any one run, or the sum of some of the last, with or without their skipped tests."""
    sums = {0}
    for tally in printed[-MOST_RUNS_ADDED_UP:]:
        sums |= {so_far + (tally.passed or 0) + more for so_far in sums for more in (0, tally.skipped)}
    return sums | {tally.passed or 0 for tally in printed}
