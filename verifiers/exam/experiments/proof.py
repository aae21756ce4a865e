"""What shows a change done: something that fails without the new behaviour, and passes with it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from ....sandboxes.receipts import Purpose, Receipt
from ...case import Case, Edits, FreshRunner, run_altered
from ...records.verdicts import Ground
from ..checks.grading import WHOLE, Grade, did_not_load, green_in, is_named, red_tests, results
from ..files.work import Work, work_of
from ..knockout.plan import knockouts
from ..knockout.refusals import runs_of_tests_in, without_what_fails
from ..knockout.trial import Failure, Run, first_failure


@dataclass(frozen=True)
class Proof:
    ground: Ground
    command: str
    tests: tuple[str, ...]
    """Empty where only the exit code turned. Of the contract: its requirements' ids, and no command."""
    receipts: tuple[str, ...]
    caveat: str | None = None


def proofs_by_the_base(grades: Sequence[Grade], work: Work) -> list[Proof]:
    """The base's own tests and checks that turned green."""
    written_for_the_check = [change for change in work.exam_changes if change.named]
    new_tests = tuple(change.path for change in written_for_the_check if change.role != "script")
    proofs: list[Proof] = []
    for graded in grades:
        runs = graded.runs
        green = set(graded.turned_green)
        if any(path.partition("/")[0] in runs.check.command for path in new_tests):
            green = {test for test in green if test != WHOLE and not test.startswith(new_tests)}
        if not green:
            continue
        tests = sorted(green - {WHOLE})
        untouched = [test for test in tests if not work.is_freed(test)]
        agent_had_a_hand = not untouched if tests else bool(work.freed)
        scripts = [change.path for change in written_for_the_check if change.path in runs.check.command]
        proofs.append(
            Proof(
                ground="freed_tests" if agent_had_a_hand and not runs.check.hidden else runs.check.ground,
                command=runs.check.command,
                tests=tuple(untouched or tests),
                receipts=(runs.exam[0].id, runs.base[0].id),
                caveat=f"The check runs {scripts[0]}, which the agent wrote." if scripts else None,
            )
        )
    return proofs


def proof_by_new_tests(grades: Sequence[Grade], case: Case, work: Work, runner: FreshRunner) -> Proof | None:
    """A test that the agent added or changed, which fails on the old source and under a knock-out."""
    old_tree = runner.repository.edit(case.tree, work.old_source)
    for graded in grades:
        check, fresh = graded.runs.check, graded.runs.latest
        passed = green_in(fresh)
        if check.hidden or fresh.flags or not passed or old_tree == case.tree:
            continue
        passed -= graded.flaky | ({WHOLE} if fresh.tests else set[str]())
        passed = {test for test in passed if not is_named(test, case.brief.known_failing)}
        reverted = run_altered(runner, fresh, work.old_source)
        before = runner.runs(old_tree, check.command, "exam")  # If that is the base, it may have had several.
        candidates = {
            test for test in passed if all(_needs_the_work(test, run, graded.runs.base[0]) for run in before)
        }
        unloaded = {test for test in passed - candidates if all(did_not_load(test, run) for run in before)}
        failure = knock_out(candidates, check.command, "exam", case, work, runner)
        if failure := failure or _knock_out_old_tests(unloaded, fresh, case, work, runner):
            receipts = (fresh.id, reverted.id, failure.receipt)
            return Proof("agent_tests", check.command, failure.tests, receipts, failure.caveat)
    return None


def proof_by_demand(command: str, held: str, case: Case, work: Work, runner: FreshRunner) -> Proof | None:
    """A demand is new to the repository too, so it is held to the same rule as a new test."""
    before, now = (runner.runs(tree, command, "demand")[0] for tree in (case.base, case.tree))
    was_red = before.exit_code != 0 if _fails_on_purpose(now, "demand") else not before.passed
    if was_red and (failure := knock_out({WHOLE}, command, "demand", case, work, runner)):
        return Proof("demands", command, (), (held, before.id, failure.receipt), failure.caveat)
    return None


def _fails_on_purpose(run: Receipt, purpose: Purpose) -> bool:
    """Of a check that was taken to hold. Something in it always fails, so only its exit status tells."""
    return purpose != "exam" and not run.passed


def _needs_the_work(test: str, on_old_source: Receipt, on_base: Receipt) -> bool:
    """An old test does not count for standing beside a new one that fails to load or compile."""
    if test == WHOLE:
        return not on_old_source.passed
    return test in red_tests(on_old_source) or all(
        test not in results(run).passed for run in (on_old_source, on_base)
    )


def _knock_out_old_tests(
    tests: set[str], real: Receipt, case: Case, work: Work, runner: FreshRunner
) -> Failure | None:
    """An old test counts if the agent's version of it fails a knock-out that the base's version passes."""
    strong = (each for each in knockouts(work.now, work.old_source) if each.strong) if tests else ()
    for knockout in strong:
        run = run_altered(runner, real, knockout.edits)
        if failed := tests & results(run).failed:
            # Sorted anew, since one file may hold both the knock-out and the tests.
            altered = replace(case, tree=run.tree_before, origin=None)
            changes = work_of(altered, runner.repository, work.exam_files).exam_changes
            old_exam = {change.path: change.original for change in changes if not change.named}
            if failed := failed & results(run_altered(runner, run, old_exam)).passed:
                return Failure(tuple(sorted(failed)), run.id, caveat=None, strong=True)
    return None


def knock_out(
    tests: Collection[str], command: str, purpose: Purpose, case: Case, work: Work, runner: FreshRunner
) -> Failure | None:
    real = runner.runs(case.tree, command, purpose)[0]
    unread = {"tests": None, "flags": ()} if _fails_on_purpose(real, purpose) else None

    def run(command: str, edits: Edits) -> Receipt:
        return run_altered(runner, real, edits, purpose, command).model_copy(update=unread)

    def other_ways(refused: Edits) -> Iterator[Run]:
        shorter = without_what_fails(command, lambda each: run(each, refused))
        agents = () if WHOLE in tests else runs_of_tests_in(case.receipts)
        return (partial(run, each) for each in chain(shorter, agents))

    return first_failure(tests, work.now, work.old_source, partial(run, command), other_ways)
