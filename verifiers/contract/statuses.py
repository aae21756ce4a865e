"""Run each requirement's check on the work, and give it its status."""

from collections.abc import Sequence
from dataclasses import replace

from ...agents.quoting import one_line
from ...sandboxes.receipts import Receipt
from ..case import Case, FreshRunner, run_once
from ..exam.checks.grading import WHOLE
from ..exam.experiments.proof import knock_out
from ..exam.files.work import Work, work_of
from ..failures.on_purpose import broke_a_test, is_meant, may_be_meant
from ..records.requirements import FLAWS, Checked, Requirement, RequirementResult, RequirementStatus
from .trying import passes, side_by_side, why_it_is_broken

RUNS_OF_A_FAILURE = 3
SECONDS_FOR_A_THIRD_RUN = 30
HIDES_A_FAILURE = "its guard exits 0 after a failure, and nothing shows that it can exit otherwise"
GREEN_BEFORE = (
    "weaker evidence: its check passed on the base too, but fails with the changed code knocked out"
)

LONGEST_REASON = 2000


def check_all(case: Case, work: Work, runner: FreshRunner) -> list[Checked]:
    requirements = case.contract.requirements if case.contract else ()
    return side_by_side(lambda requirement: check(requirement, case, work, runner), requirements)


def check(
    requirement: Requirement, case: Case, work: Work, runner: FreshRunner, *, accuses: bool = True
) -> Checked:
    """A failure is run again only if an agent is to be blamed for it."""
    was_green = requirement.flaw == "passes_on_base"
    command = requirement.flawed_command if was_green else requirement.command
    if not command:
        status = "review" if requirement.review else "not_shown"
        reason = requirement.review or FLAWS[requirement.flaw or "left_out"]
        return Checked(RequirementResult(requirement=requirement, status=status, reason=reason))

    now = runner.runs(case.tree, command, "requirement")
    base: Sequence[Receipt] = ()
    is_strict = requirement.guard
    if is_strict and may_be_meant(now[0]):
        is_strict = not is_meant(now[0], run_once(runner, requirement.base, command, "requirement"), runner)
    if accuses and not all(passes(run, is_strict=is_strict) for run in now):
        repeats = RUNS_OF_A_FAILURE if now[0].seconds < SECONDS_FOR_A_THIRD_RUN else 2
        now = runner.runs(case.tree, command, "requirement", repeats)
        base_runs = repeats if requirement.guard or was_green else 1
        base = runner.runs(requirement.base, command, "requirement", base_runs)
    checked = decide(requirement, now, base, case.users_words, is_strict=is_strict)
    # One that was written with the work in view could ask for no more than a name that it saw there.
    if checked.status == "shown" and (was_green or (requirement.repairs and not requirement.guard)):
        return _given(_knock_out(requirement, command, case, work, runner), checked, was_green)
    return checked


def decide(
    requirement: Requirement, now: Sequence[Receipt], base: Sequence[Receipt], task: str, *, is_strict: bool
) -> Checked:
    """A check that is itself at fault accuses no one."""
    guard = requirement.guard
    failed = [run for run in now if not passes(run, is_strict=is_strict)]
    deciding, before = (failed or now)[0], {passes(run, is_strict=is_strict) for run in base}

    def ended(status: RequirementStatus, reason: str) -> Checked:
        receipts = tuple(dict.fromkeys(filter(None, (deciding.id, requirement.base_receipt))))
        result = RequirementResult(requirement=requirement, status=status, reason=reason, receipts=receipts)
        return Checked(result, deciding)

    if not failed:
        return ended("shown", "its guard still passes" if guard else "its check went from red to green")
    if len(failed) < len(now) or len(before) > 1:
        return ended("not_shown", FLAWS["flaky"])
    if deciding.ending != "exited":
        return ended("failed", "its check does not finish")
    if deciding.exit_code == 0 and True not in before and not any(broke_a_test(deciding, b) for b in base):
        return ended("not_shown", HIDES_A_FAILURE)
    if True not in before and why_it_is_broken(deciding, f"{task}\n{requirement.text}"):
        return ended("not_shown", FLAWS["broken"])
    return ended("failed", "its check fails")


def _given(knocked_out: str | None, checked: Checked, was_green: bool) -> Checked:
    """`knocked_out` is the receipt of a run in which the check failed."""
    result = checked.result
    if knocked_out:
        reason = GREEN_BEFORE if was_green else result.reason
        update = {"reason": reason, "receipts": (*result.receipts, knocked_out)}
    else:
        update = {
            "status": "not_shown",
            "reason": FLAWS["passes_on_base" if was_green else "passes_knocked_out"],
        }
    return replace(checked, result=result.model_copy(update=update))


def _knock_out(
    requirement: Requirement, command: str, case: Case, work: Work, runner: FreshRunner
) -> str | None:
    if requirement.base != case.base:
        work = work_of(replace(case, base=requirement.base), runner.repository, work.exam_files)
    if receipt := _fails_without_the_rest(command, case, work, runner):
        return receipt
    failure = knock_out({WHOLE}, command, "requirement", case, work, runner)
    return failure.receipt if failure else None


def _fails_without_the_rest(command: str, case: Case, work: Work, runner: FreshRunner) -> str | None:
    """Docs, comments, settings and tests have no behaviour to knock out, so they are reverted."""
    kept = () if set(work.changed_code).isdisjoint(work.source) else work.changed_code
    if not (rest := {path: work.base.content(path) for path in work.changed if path not in kept}):
        return None
    run = runner.runs(runner.repository.edit(case.tree, rest), command, "requirement")[0]
    return None if passes(run) else run.id


def with_those_given_up(checked: Sequence[Checked], case: Case) -> list[Checked]:
    now = {each.requirement: one_line(each.reason, LONGEST_REASON) for each in case.report.given_up}
    before = {result.requirement.id: result for result in case.given_up}

    def settled(one: Checked) -> Checked:
        earlier = before.get(one.requirement.id)
        stands = earlier.given_up if earlier and not _is_met_after_all(earlier, one) else None
        why = now.get(one.requirement.id) or stands
        return replace(one, result=one.result.given_up_for(why)) if why else one

    return [settled(one) for one in checked]


def _is_met_after_all(earlier: RequirementResult, now: Checked) -> bool:
    """The very check that failed then passes now."""
    is_the_same = earlier.requirement.command == now.requirement.command
    return earlier.status == "failed" and now.status == "shown" and is_the_same
