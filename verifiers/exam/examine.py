"""Hold the exam: the quick checks, then the slow and the hidden ones, then the search for proof."""

from dataclasses import replace

from ...sandboxes.git import Repository
from ..case import Case, FreshRunner
from .checks.grading import Check
from .checks.running import hidden_checks, no_longer_passing, run_check, visible_checks
from .experiments.noticing import Noticed, break_each_file, break_the_code, break_under_a_failure
from .experiments.planting import plant_a_failure
from .experiments.proof import Proof, proof_by_new_tests, proofs_by_the_base
from .files.declared import DEFAULTS
from .files.roles import ExamFiles
from .files.work import Work, work_of
from .interference import interference
from .observed.uses import with_what_it_uses
from .outcome import Exam


def examine(case: Case, runner: FreshRunner) -> Exam:
    return hold(case, handed_in(case, runner.repository), runner)


def handed_in(case: Case, repository: Repository) -> Work:
    """The work, sorted by what is declared. Holding the exam adds what the checks are seen to use."""
    root, brief = case.root_exam, case.brief
    commands = (*(check.command for check in visible_checks(case)), *root.final_checks, *root.hidden_checks)
    return work_of(case, repository, ExamFiles(brief.exam or DEFAULTS, brief.may_edit, commands))


def hold(case: Case, work: Work, runner: FreshRunner) -> Exam:
    exam = _graded(case, work, runner)
    if exam.is_sound:
        exam = replace(exam, planted=plant_a_failure(exam.grades, exam.work, runner))
    if exam.is_sound and case.brief.kind == "change":
        exam = replace(exam, proofs=_proofs(exam, runner))
    return replace(exam, noticed=_noticed(exam, runner))


def grade_work(case: Case, runner: FreshRunner) -> Exam:
    """Enough to know whether it breaks anything."""
    return _graded(case, handed_in(case, runner.repository), runner)


def _graded(case: Case, work: Work, runner: FreshRunner) -> Exam:
    if case.brief.kind == "research" or (not work.changed and case.report.outcome != "done"):
        return Exam(case, work)

    def after(exam: Exam, checks: list[Check]) -> Exam:
        work = exam.work
        for check in checks:
            work = with_what_it_uses(check, case, work, runner)
        grades = (*exam.grades, *(run_check(check, case, work, runner) for check in checks))
        return replace(exam, work=work, grades=grades)

    exam = after(Exam(case, work), visible_checks(case))
    exam = replace(exam, interference=interference(exam.work))
    if exam.is_sound or exam.is_open_to_rulings:  # The auditor must see every old test that fails.
        exam = after(exam, [Check(command, "user_checks") for command in case.root_exam.final_checks])
    if exam.is_sound:
        exam = after(exam, hidden_checks(case, exam.grades))
    if exam.is_sound and work.exam_base != case.base:
        exam = replace(exam, outdated=tuple(no_longer_passing(exam.grades, case, exam.work, runner)))
    return exam


def _proofs(exam: Exam, runner: FreshRunner) -> tuple[Proof, ...]:
    proofs = proofs_by_the_base(exam.grades, exam.work)
    if not proofs and (proof := proof_by_new_tests(exam.grades, exam.case, exam.work, runner)):
        proofs = [proof]
    return tuple(proofs)


def _noticed(exam: Exam, runner: FreshRunner) -> Noticed:
    """A test that turned green has seen the change, unless the agent was free to edit it."""
    if exam.failed:
        return break_under_a_failure(exam.failed[0], exam.work, runner)
    # Slow and hidden checks stay last. Of the others tests come first, or a linter would answer for them.
    quick = visible_checks(exam.case)
    passing = sorted(exam.passing, key=lambda g: (g.runs.check not in quick, not g.runs.latest.tests))
    if exam.is_sound and passing and exam.case.brief.kind == "preserve":
        return break_each_file(passing, exam.work, runner)
    if {proof.ground for proof in exam.proofs} == {"freed_tests"}:
        return break_the_code(passing, exam.work, runner)
    return Noticed()
