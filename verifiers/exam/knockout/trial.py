"""Runs the knock-outs until a test fails one."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from ....sandboxes.receipts import Receipt
from ...case import Edits
from ..checks.grading import WHOLE, did_not_load, outcomes, red_tests
from ..files.snapshot import Snapshot
from .plan import Knockout, knockouts

Run = Callable[[Edits], Receipt]
"""Runs the check on the agent's tree with these edits."""

_LOAD_ERRORS = ("ImportError", "ModuleNotFoundError", "MODULE_NOT_FOUND")


@dataclass(frozen=True)
class Failure:
    tests: tuple[str, ...]
    """Empty where only the exit code turned."""
    receipt: str
    caveat: str | None
    """Why it is weak evidence, if it is."""
    strong: bool


def first_failure(
    tests: Collection[str],
    now: Snapshot,
    reverted: Edits,
    run: Run,
    other_ways: Callable[[Edits], Iterable[Run]] = lambda _: (),
    only: Collection[str] = (),
) -> Failure | None:
    """Which of these passing tests need the new behaviour. `other_ways` to run them are asked for if their
    check refuses some edits, as a formatter, a linter or a compiler in it may."""
    has_run_our_code = False
    for knockout in knockouts(now, reverted, only) if tests else ():
        receipt = run(knockout.edits)
        if knockout.control and not _ran_any(tests, receipt) and not _ran_any(tests, run(knockout.control)):
            if has_run_our_code:
                continue
            for other in other_ways(knockout.control):
                if _ran_any(tests, other(knockout.control)):
                    return first_failure(tests, now, reverted, other, only=only)
            return _failure(tests, Knockout(reverted, strong=False, must_load=True), run(reverted))
        has_run_our_code |= bool(knockout.control)
        if failure := _failure(tests, knockout, receipt):
            return failure
    return None


def _ran_any(tests: Collection[str], run: Receipt) -> bool:
    """An exit code shows that only when it is 0."""
    seen = outcomes(run)
    return any(seen.get(WHOLE) if test == WHOLE else test in seen for test in tests)


def _failure(tests: Collection[str], knockout: Knockout, run: Receipt) -> Failure | None:
    failed = {test for test in tests if _fails(test, run, knockout)}
    if not failed:
        return None
    caveat = None
    if not knockout.strong and knockout.control:
        caveat = "Weaker evidence: the new tests fail when the changed code is broken, which a bare call can."
    elif not knockout.strong:
        caveat = (
            "Weaker evidence: the new tests fail with the source reverted, which a missing name can cause."
        )
    elif all(test != WHOLE and did_not_load(test, run) for test in failed):
        caveat = "Weaker evidence: with the changed code knocked out, the new tests do not load at all."
    return Failure(tuple(sorted(failed - {WHOLE})), run.id, caveat, knockout.strong)


def _fails(test: str, run: Receipt, knockout: Knockout) -> bool:
    if test != WHOLE:
        return test in red_tests(run) or (not knockout.must_load and did_not_load(test, run))
    if run.tests and run.tests.failed:
        return True
    did_not_start = bool(run.tests and run.tests.broken) or any(error in run.output for error in _LOAD_ERRORS)
    return not run.passed and not knockout.needs_results and not (knockout.must_load and did_not_start)
