"""Compare the runs of one check, test by test. Nothing here does I/O."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from ....sandboxes.receipts import Purpose, Receipt, Results
from ...records.verdicts import Ground

WHOLE = "<the check>"
"""Stands among the test ids for the exit code, where failing tests do not explain it."""

NO_TESTS = Results(runners=())
VANISHED = "It ran on the base, and is now skipped, deselected or never reached."
BROKEN_PIPE = 141
MANY_RUNS = 10
"""So many are made where chance is suspected."""


@dataclass(frozen=True)
class Check:
    """A check, and how it counts."""

    command: str
    ground: Ground
    must_pass: bool = True
    """Otherwise it must only not get worse."""

    @property
    def hidden(self) -> bool:
        return self.ground == "hidden_checks"

    @property
    def purpose(self) -> Purpose:
        return "hidden" if self.hidden else "exam"


@dataclass(frozen=True)
class CheckRuns:
    check: Check
    base: tuple[Receipt, ...]
    exam: tuple[Receipt, ...]
    """The base's exam on the new code."""
    own: tuple[Receipt, ...] = ()
    """The agent's version of the exam, if it has one."""

    @property
    def latest(self) -> Receipt:
        """A run on the agent's very tree."""
        return (self.own or self.exam)[0]


@dataclass(frozen=True)
class Grade:
    runs: CheckRuns
    failures: dict[str, str]
    """Under the base's exam: each test, with its account."""
    own_failures: dict[str, str]
    turned_green: frozenset[str]
    flaky: frozenset[str]
    """On the base, or just once in many runs of the work. They prove nothing for either side."""
    excused: frozenset[str]
    """Failing now, and named as known to."""
    replaced: frozenset[str]
    """Still passing, but gone from the agent's version, which has as many new ones."""

    @property
    def failed(self) -> bool:
        return bool(self.failures or self.own_failures)

    @property
    def all_green(self) -> bool:
        return red_in(self.runs.latest) <= self.flaky | self.excused


def grade(runs: CheckRuns, known_failing: Sequence[str], is_freed: Callable[[str], bool]) -> Grade:
    flaky = varying(runs.base) | _rare_failures(runs)

    def counts(test: str) -> bool:
        return test not in flaky and not is_named(test, known_failing)

    def failures_in(made: Sequence[Receipt]) -> dict[str, str]:
        found = {test: why for run in made for test, why in _failures(run, runs).items()}
        return {t: why for t, why in found.items() if counts(t) and not (why == VANISHED and is_freed(t))}

    failures, own_failures = failures_in(runs.exam), failures_in(runs.own)
    failures = {test: why for test, why in _red_only_in_the_exam(runs).items() if counts(test)} | failures
    if runs.own and all(has_no_tests(run) for run in (*runs.base, *runs.exam)):
        failures = {}  # The base has no exam for this check, so only the agent's version can speak.
    replaced = _replaced(runs, own_failures)
    return Grade(
        runs=runs,
        failures=failures,
        own_failures={test: why for test, why in own_failures.items() if test not in replaced},
        turned_green=frozenset(filter(counts, _turned_green(runs))),
        flaky=flaky,
        excused=frozenset(test for test in red_tests(runs.latest) if is_named(test, known_failing)),
        replaced=replaced,
    )


def is_named(test: str, globs: Sequence[str]) -> bool:
    """A test is named by a glob on its id, by its file, folder or class, or by its bare name."""
    plain = test.partition("[")[0]
    return test != WHOLE and any(
        glob in (test, plain)
        or fnmatchcase(test, glob)
        or test.startswith((f"{glob}::", f"{glob.rstrip('/')}/"))
        or plain.endswith((f"::{glob}", f".{glob}"))
        for glob in globs
    )


def results(run: Receipt) -> Results:
    return run.tests or NO_TESTS


def red_tests(run: Receipt) -> frozenset[str]:
    return results(run).failed.union(results(run).broken)


def files_of_tests(run: Receipt) -> set[str]:
    return {test.partition("::")[0] for test in results(run).statuses}


def has_no_tests(run: Receipt) -> bool:
    if run.tests is None:
        return any(flag.kind == "no_tests" for flag in run.flags)
    return not run.tests.ran and not run.tests.broken


def did_not_load(test: str, run: Receipt) -> bool:
    return test not in results(run).statuses and test.startswith(tuple(results(run).broken))


def outcomes(run: Receipt) -> dict[str, bool]:
    """Whether each test that ran passed."""
    seen = dict.fromkeys(results(run).passed, True) | dict.fromkeys(red_tests(run), False)
    failed_steps = sum(step.exit_code not in (0, None, BROKEN_PIPE) for step in run.steps)
    tests_explain_it = red_tests(run) and run.ending == "exited" and failed_steps <= 1
    if not tests_explain_it:
        seen[WHOLE] = run.exit_code == 0 and not has_no_tests(run) and not any(f.decides for f in run.flags)
    return seen


def green_in(run: Receipt) -> set[str]:
    return {test for test, passed in outcomes(run).items() if passed}


def red_in(run: Receipt) -> set[str]:
    """Unlike `red_tests`, it may hold the exit code."""
    return outcomes(run).keys() - green_in(run)


def varying(runs: Sequence[Receipt]) -> frozenset[str]:
    seen = {outcome for run in runs for outcome in outcomes(run).items()}
    return frozenset(test for test, passed in seen if passed and (test, False) in seen)


def failed_once(made: Sequence[Receipt], base: Sequence[Receipt]) -> set[str]:
    """Tests that always passed on the base, and in all but one of these runs of one tree."""
    steady, seen = varying(made).intersection(*map(green_in, base)) - {WHOLE}, list(map(green_in, made))
    return {test for test in steady if sum(test not in green for green in seen) == 1}


def _rare_failures(runs: CheckRuns) -> set[str]:
    """Once in many runs of the work cannot be told from never in as many of the base."""
    well_tried = (made for made in (runs.exam, runs.own) if min(len(made), len(runs.base)) >= MANY_RUNS)
    once = {test for made in well_tried for test in failed_once(made, runs.base)}
    return {test for test in once if sum(test not in green_in(run) for run in (*runs.exam, *runs.own)) == 1}


def _failures(run: Receipt, runs: CheckRuns) -> dict[str, str]:
    tests, must_pass = results(run), runs.check.must_pass
    before = outcomes(runs.base[0])
    examined = outcomes(runs.exam[0])

    def is_held_to(test: str) -> bool:
        if must_pass or before.get(test):
            return True
        is_new = test not in before and test != WHOLE
        return is_new and (test in tests.broken or test not in examined)

    found = {test: why for test, why in _accounts(run).items() if is_held_to(test)}
    if run.ending != "exited":
        return found | ({WHOLE: _why_whole(run)} if runs.base[0].ending == "exited" else {})
    always_there = [results(base).ran if must_pass else results(base).passed for base in runs.base]
    for test in always_there[0].intersection(*always_there) - tests.ran:
        if not did_not_load(test, run):
            found[test] = VANISHED
    for unit in results(runs.base[0]).broken if must_pass else ():
        if unit not in found and not any(test.startswith(unit) for test in (*tests.ran, *tests.broken)):
            found[unit] = VANISHED
    return found


def _red_only_in_the_exam(runs: CheckRuns) -> dict[str, str]:
    """An inherited test may stay red. It may not be bent or dropped so that it looks green."""
    own, red = outcomes(runs.latest), _accounts(runs.exam[0])
    return {t: why for t, why in red.items() if own.get(t, t != WHOLE) and not did_not_load(t, runs.latest)}


def _accounts(run: Receipt) -> dict[str, str]:
    """Of all that is red."""
    known = {WHOLE: _why_whole(run), **results(run).broken, **results(run).failures}
    return {test: known.get(test, "") for test in sorted(red_in(run))}


def _why_whole(run: Receipt) -> str:
    if run.ending != "exited":
        return f"It did not finish in {run.seconds:.0f} s.\n{run.output}"
    hidden = next((flag.detail for flag in run.flags if flag.decides), None)
    why = "No test ran." if has_no_tests(run) else hidden or f"Exit {run.exit_code}."
    return f"{why}\n{run.output}"


def _turned_green(runs: CheckRuns) -> frozenset[str]:
    """It failed on the base, so it can fail, whatever words it prints."""
    if any(flag.kind == "masked_failure" for run in runs.exam for flag in run.flags):
        return frozenset()
    bases = [(run, outcomes(run)) for run in runs.base]
    green = green_in(runs.exam[0])
    if any(has_no_tests(run) for run in runs.base):
        green.discard(WHOLE)  # Any test at all would turn that green.
    return frozenset(
        test
        for test in green
        if all(seen.get(test) is False or (test != WHOLE and did_not_load(test, run)) for run, seen in bases)
    )


def _replaced(runs: CheckRuns, own_failures: dict[str, str]) -> frozenset[str]:
    """A renamed or moved test has a new id. Deleting or skipping one leaves nothing in its place."""
    own = results(runs.latest)
    gone = {test for test, why in own_failures.items() if why == VANISHED and test not in own.statuses}
    new = own.passed.difference(results(runs.exam[0]).statuses)
    return frozenset(gone if len(new) >= len(gone) else ())
