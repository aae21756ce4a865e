"""What the two experiments share: the check that they run, and their bounds."""

import math
import shlex

from ...sandboxes.receipts import Receipt
from ..exam.checks.running import visible_checks
from ..exam.outcome import Exam

MOST_SECONDS = 300
"""For both together."""


def check_to_run(exam: Exam) -> Receipt | None:
    """The exam's run of the quickest green check that has to do with the change."""
    quick = visible_checks(exam.case)
    green = [g for g in exam.grades if g.runs.check in quick and g.runs.latest.passed]
    proving = {proof.command for proof in exam.proofs}
    runs = (graded.runs.latest for graded in green)
    return min(runs, key=lambda run: (not run.tests, run.command not in proving, run.seconds), default=None)


def time_limit(check: Receipt) -> int:
    return min(math.ceil(3 * check.seconds) + 5, MOST_SECONDS)


def quietly(check: Receipt) -> str:
    """A command that runs the check again and gives only its exit code. No test result is recorded."""
    # Python would take its bytecode for current after an edit of the same size in the same second.
    limited = f"env -u COUNTERSIGN_REPORTS PYTHONDONTWRITEBYTECODE=1 timeout -s KILL {time_limit(check)}"
    return f"{limited} bash -o pipefail -c {shlex.quote(check.command)} </dev/null >/dev/null 2>&1"
