"""What the requirements show of the job as a whole, whatever its kind."""

from collections.abc import Sequence
from dataclasses import replace

from ..case import Case, FreshRunner
from ..exam.added_tests import only_adds_tests, only_changes_tests, try_without_the_source
from ..exam.checks.grading import WHOLE
from ..exam.examine import hold
from ..exam.experiments.proof import Proof, knock_out
from ..exam.files.work import work_of
from ..exam.outcome import Exam
from ..records.requirements import Checked
from .trying import passes

MOST_GUARDS_TRIED = 5


def with_proof_by_contract(exam: Exam, checked: Sequence[Checked], runner: FreshRunner) -> Exam:
    case, is_child = exam.case, exam.case.users_task is not None
    current = [one for one in checked if (is_child or not one.requirement.earlier) and one.status != "review"]
    # A check that should have failed on the base, and did not, cannot tell this work from none.
    shown = [one for one in current if one.status == "shown" and not one.requirement.flaw]
    done = [one for one in shown if not one.requirement.guard]
    if is_child:
        done = shown if any(_fails_on_its_base(one, case, runner) for one in (*done, *shown)) else []
    if done:
        if only_changes_tests(exam.work):
            return _by_added_tests(exam, done, runner)
        return _proved(exam, done)
    # A child's guards are only some of the task, so they cannot say that its job is to change nothing.
    if (
        exam.accepted
        and shown
        and len(shown) == len(current)
        and (not is_child or case.brief.kind == "preserve")
    ):
        return _by_guards(exam, shown, runner)
    return exam


def _fails_on_its_base(one: Checked, case: Case, runner: FreshRunner) -> bool:
    """A child starts from its parent's files, where a requirement may be met already or a guard broken."""
    runs = runner.runs(case.base, one.requirement.command or "", "requirement")
    return not any(passes(run, is_strict=False) for run in runs)


def _by_guards(exam: Exam, guards: Sequence[Checked], runner: FreshRunner) -> Exam:
    """The job must change no behaviour, so a guard need only be seen to run what changed."""
    for guard in guards[:MOST_GUARDS_TRIED]:
        command = guard.requirement.command or ""
        if failure := knock_out({WHOLE}, command, "requirement", exam.case, exam.work, runner):
            return _proved(exam, [guard], failure.receipt)
    return exam


def _by_added_tests(exam: Exam, done: Sequence[Checked], runner: FreshRunner) -> Exam:
    lacks_them = only_adds_tests(exam)
    if not (exam.is_sound or lacks_them):
        return exam
    trial = try_without_the_source(exam, [one.run for one in done if one.run], runner)
    if trial.idle:
        return exam if exam.status == "supported" else replace(exam, idle_tests=trial.idle)
    if lacks_them:
        added = frozenset(change.path for change in exam.work.exam_changes)
        files = replace(exam.work.exam_files, adopted=added)
        exam = hold(exam.case, work_of(exam.case, runner.repository, files), runner)
    return _proved(exam, done, *trial.receipts)


def _proved(exam: Exam, shown: Sequence[Checked], *more: str) -> Exam:
    """A requirement shows that work is of use, however it ended. It cannot excuse what tells against it."""
    if not exam.is_sound:
        return exam
    receipts = (*(receipt for one in shown for receipt in one.result.receipts), *more)
    proof = Proof("contract", "", tuple(one.requirement.id for one in shown), receipts)
    return replace(exam, proofs=(*exam.proofs, proof))
