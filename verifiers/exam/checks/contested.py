"""The old tests that stand against the work, and their new versions. Nothing here does I/O."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from ....sandboxes.receipts import Receipt
from .grading import VANISHED, WHOLE, Grade, is_named, outcomes, results


@dataclass(frozen=True)
class Contested:
    test: str
    """Its id on the base or, where only an exit code is known, the check's command."""
    state: Literal["fails", "not_run", "dropped"]
    """Of its old version on the new code. A dropped one still passes, but not among the agent's tests."""
    account: str


def contested(graded: Grade, earlier: Receipt) -> list[Contested]:
    """A file that does not load stands for the tests that passed in it, on the base or an `earlier` tree."""
    runs = graded.runs
    old, now = outcomes(runs.exam[0]), outcomes(runs.latest)
    known = {test for run in (runs.base[0], earlier) for test in results(run).ran} - graded.flaky
    found: list[Contested] = []
    for name, account in sorted((graded.own_failures | graded.failures).items()):
        is_a_file = name in results(runs.exam[0]).broken
        inside = [t for t in sorted(known) if is_a_file and t.startswith(name) and t not in old]
        for test in (test for test in inside or [name] if now.get(test) is not False):
            state = "not_run" if test not in old else "dropped" if old[test] else "fails"
            why = "It is gone from the agent's tests, or skipped there." if state == "dropped" else account
            found.append(Contested(runs.check.command if test == WHOLE else test, state, why))
    return found


def only_old_tests_fail(graded: Grade) -> bool:
    """The agent's version of the tests passes, though it may lack some."""
    return bool(graded.runs.own) and set(graded.own_failures.values()) <= {VANISHED}


def named_by(name: str, tests: Collection[str]) -> set[str]:
    """A test fails with its subtests, so to name one of those names it too."""
    named = {test for test in tests if is_named(test, [name])}
    return named | {test for test in tests if any(each.startswith(f"{test}/") for each in named)}


def family(test: str) -> str:
    """The id without its parameters or subtest."""
    path, separator, name = test.partition("[")[0].rpartition("::")
    return path + separator + name.partition("/")[0]


def bare_name(test: str) -> str:
    return re.split(r"::|\.", family(test))[-1]


def added_tests(graded: Grade) -> frozenset[str]:
    runs = graded.runs
    return results(runs.latest).passed.difference(
        *(results(r).statuses for r in (runs.base[0], runs.exam[0]))
    )


def new_versions(test: str, graded: Grade) -> frozenset[str]:
    """The passing test of that id, or else its other cases, or else the same name in a new place."""
    before, now = results(graded.runs.base[0]).ran, results(graded.runs.latest).passed
    cases_before, cases = ({t for t in each if family(t) == family(test)} for each in (before, now))
    if test in now and cases_before <= cases:  # Where a case has gone, the numbers of the rest may shift.
        return frozenset([test])
    new_cases = cases - cases_before or (cases if test in now else ())
    moved = (each for each in added_tests(graded) if bare_name(each) == bare_name(test))
    return frozenset({test} & now).union(new_cases or moved)
