"""Run the checks: on the base, under the base's exam, and as the agent left them."""

import re
from collections.abc import Collection, Iterator, Sequence

from ....agents.briefs import Check as GivenCheck
from ....sandboxes.git import Repository
from ....sandboxes.receipts import Receipt
from ...case import Case, FreshRunner
from ..files.work import Work
from .grading import (
    MANY_RUNS,
    WHOLE,
    Check,
    CheckRuns,
    Grade,
    failed_once,
    grade,
    green_in,
    outcomes,
    red_tests,
    results,
    varying,
)

RUNS_OF_A_FAILURE = 3
RUNS_ON_THE_BASE = 4
SECONDS_FOR_REPEATS = 120
CHANCE = re.compile(r"random|uuid|flak|timed? ?out|\btime\(|\bnow\(|sleep|thread|\brace\b|connection", re.I)


def visible_checks(case: Case) -> list[Check]:
    def counted(check: GivenCheck, must_pass: bool) -> Check:
        return Check(check.command, "user_checks" if check.author == "user" else "parent_checks", must_pass)

    inherited = {check.command: counted(check, False) for check in case.brief.inherited}
    own = {check.command: counted(check, True) for check in case.brief.checks}
    return [*own.values(), *(check for command, check in inherited.items() if command not in own)]


def hidden_checks(case: Case, visible: Sequence[Grade]) -> list[Check]:
    """Hidden files with no hidden check are for the visible checks that run tests."""
    commands = case.root_exam.hidden_checks
    if case.root_exam.hidden_tree and not commands:
        with_tests = [graded for graded in visible if graded.runs.latest.tests]
        commands = tuple(graded.runs.check.command for graded in with_tests or visible)
    return [Check(command, "hidden_checks") for command in commands]


def with_hidden_files(repository: Repository, tree: str, hidden_tree: str | None) -> str:
    return repository.take(tree, hidden_tree, list(repository.files(hidden_tree))) if hidden_tree else tree


def run_on(
    tree: str, check: Check, case: Case, runner: FreshRunner, at_least: int = 1
) -> tuple[Receipt, ...]:
    if check.hidden:
        tree = with_hidden_files(runner.repository, tree, case.root_exam.hidden_tree)
    return runner.runs(tree, check.command, check.purpose, at_least)


def run_check(check: Check, case: Case, work: Work, runner: FreshRunner) -> Grade:
    """One run on each tree, and more only where chance may be at work."""
    has_own_version = work.exam_tree != case.tree and not check.hidden

    def graded(base: int = 1, exam: int = 1, own: int = 1) -> Grade:
        exam_runs = run_on(work.exam_tree, check, case, runner, exam)
        own_runs = run_on(case.tree, check, case, runner, own) if has_own_version else ()
        runs = CheckRuns(check, run_on(work.exam_base, check, case, runner, base), exam_runs, own_runs)
        return grade(runs, case.brief.known_failing, work.is_freed)

    result = graded()
    if not work.changed:
        return result
    repeats = _affordable(RUNS_OF_A_FAILURE, result.runs.latest)
    if result.failures:
        result = graded(exam=repeats)
    elif result.own_failures or _failed_for_the_agent(case, result.runs.latest):
        result = graded(own=repeats) if has_own_version else graded(exam=repeats)
    for count in range(2, _runs_wanted_on_the_base(result) + 1):
        result = graded(base=count)
        if not result.failed and not result.turned_green:
            break
    if not result.failed:
        return result
    runs = result.runs
    return graded(
        exam=_runs_wanted_on_the_work(result.failures, runs.exam, runs.base),
        own=_runs_wanted_on_the_work(result.own_failures, runs.own, runs.base),
    )


def no_longer_passing(grades: Sequence[Grade], case: Case, work: Work, runner: FreshRunner) -> Iterator[str]:
    """The agent's tests of earlier turns that it has dropped, or changed because they would now fail."""
    for runs in (graded.runs for graded in grades if not graded.runs.check.hidden):
        before, unchanged = (
            outcomes(runner.runs(tree, runs.check.command, "exam")[0])
            for tree in (case.base, work.earlier_exam_tree)
        )
        users, now = outcomes(runs.base[0]).keys() - {WHOLE}, outcomes(runs.latest)
        lost = {
            test for test, passed in before.items() if passed and not (unchanged.get(test) and now.get(test))
        }
        named = sorted(lost - users - {WHOLE})
        yield from named or (["those that the check runs"] if WHOLE in lost and not users else [])


def _runs_wanted_on_the_base(result: Grade) -> int:
    runs = result.runs
    base = runs.base[0]
    if result.failed:
        accounts = (*result.failures.values(), *result.own_failures.values())
        by_chance = varying(runs.exam) or varying(runs.own) or all(map(CHANCE.search, accounts))
        return _affordable(MANY_RUNS if by_chance else RUNS_ON_THE_BASE, base)
    accounts = [results(base).failures.get(test, "") for test in result.turned_green]
    if accounts and all(map(CHANCE.search, accounts)):
        return _affordable(MANY_RUNS, base)  # Or a lucky pass would count as proof.
    return 1


def _runs_wanted_on_the_work(
    failed: Collection[str], made: Sequence[Receipt], base: Sequence[Receipt]
) -> int:
    """Many, if that could show each failure to be a rare chance."""
    may_be_rare = len(base) >= MANY_RUNS and failed and {*failed} <= failed_once(made, base)
    return MANY_RUNS if may_be_rare else 1


def _affordable(runs: int, like: Receipt) -> int:
    """However slow the check, a failure is run a second time."""
    return max(2, min(runs, int(SECONDS_FOR_REPEATS / max(like.seconds, 1))))


def _failed_for_the_agent(case: Case, fresh: Receipt) -> bool:
    """Whether a test that just passed has failed on this very tree, in the agent's own sandbox."""
    passed = green_in(fresh)
    here = (run for run in case.receipts if run.tree_before == run.tree_after == case.tree)
    return any(red_tests(run) & passed for run in here)
