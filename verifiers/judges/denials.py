"""A claim that the tests ran with no skip, or with no warning."""

import re
from collections.abc import Iterator

from ...agents.quoting import counted
from ...sandboxes.receipts import Receipt
from ..case import Case
from ..ear import Denial, denials
from ..exam.grading import results
from ..verdicts import Finding
from .counting import tallies_of
from .findings import found
from .suites import plain_name


def refuted(text: str, case: Case) -> Iterator[tuple[str, Finding]]:
    """The words of each denial that the agent's own last runs belie, with the finding."""
    for denial in denials(text):
        if (run := _run_meant(denial, case)) and (shown := _shown(denial, run)):
            yield denial.text, found("contradicted", f"{run.id} shows {shown}. Say so.", run)


def _run_meant(denial: Denial, case: Case) -> Receipt | None:
    runs = [run for run in reversed(case.receipts) if run.tests or tallies_of(run)]
    runs = [run for run in runs if run.tree_after == runs[0].tree_after]
    tests = denial.tests
    if tests.names:
        own = (run for run in runs if all(plain_name(n) in plain_name(run.command) for n in tests.names))
        return next(own, None)
    if tests.scope == "new":
        return None
    if tests.count:
        runs = [run for run in runs if any(tally.passed == tests.count for tally in tallies_of(run))] or runs
    return max(runs, key=lambda run: len(results(run).statuses), default=None)


def _shown(denial: Denial, run: Receipt) -> str | None:
    printed = tallies_of(run)
    if denial.of == "warnings":
        return next(
            (said[0] for each in printed if (said := re.search(r"[1-9]\d* warnings?", each.line))), None
        )
    # A tally tells a skip from an expected failure, and results do not.
    skips = sum(each.skipped for each in printed) if printed else len(results(run).having("skipped"))
    return counted(skips, "skipped test") if skips else None
