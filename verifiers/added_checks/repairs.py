"""The auditor's repairs to the contract's checks. Code accepts only one that can show its requirement."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..auditor.answer import NewRepair
from ..auditor.results import DESPITE_A_FAILURE, how_it_ran
from ..case import Case, FreshRunner, run_once
from ..contract.statuses import check
from ..contract.trying import flaw_of, side_by_side
from ..exam.files.work import Work
from ..failures.broken import failed_outright
from ..records.requirements import FLAWS, Checked, Requirement

CANNOT_FAIL = (
    "its guard passes on an empty tree too, so nothing shows that it can fail. "
    "Have it first make sure that what it looks at is there"
)


@dataclass(frozen=True)
class RepairTrial:
    repair: NewRepair
    checked: Checked | None = None
    """None if it was refused."""
    refusal: str = ""
    shown: str = ""
    """The run that the refusal rests on."""

    @property
    def remark(self) -> str | None:
        """For the auditor. None if all is well."""
        name = f"Your repair of {self.repair.requirement}"
        if not self.checked:
            return f"{name} is refused: {self.refusal}.\n{self.shown}".strip()
        if (run := self.checked.run) and not run.passed:
            end = "fails on the work" if self.checked.status == "failed" else DESPITE_A_FAILURE
            return f"{name} {end}.\n{how_it_ran(run)}"
        return None


def try_repairs(
    repairs: Sequence[NewRepair], case: Case, work: Work, runner: FreshRunner
) -> list[RepairTrial]:
    known = case.contract.by_id if case.contract else {}
    new = [
        repair
        for repair in repairs
        if repair.requirement not in known or repair.command != known[repair.requirement].command
    ]
    return side_by_side(lambda repair: _try(repair, known.get(repair.requirement), case, work, runner), new)


def _try(
    repair: NewRepair, old: Requirement | None, case: Case, work: Work, runner: FreshRunner
) -> RepairTrial:
    if not old:
        return RepairTrial(repair, refusal="there is no such requirement")
    if old.author == "user" and old.command and not old.repairs:
        return RepairTrial(repair, refusal="the user wrote its check")
    # Or a requirement that failed could be excused as something that was so already.
    guard = old.guard if old.command or repair.guard is None else repair.guard
    on_base = run_once(runner, old.base, repair.command, "requirement")
    if flaw := flaw_of(on_base, f"{case.users_words}\n{old.text}", guard=guard):
        return RepairTrial(repair, refusal=FLAWS[flaw], shown=f"On the base: {how_it_ran(on_base)}")
    new = old.repaired(repair.why, repair.command, on_base.id).model_copy(update={"guard": guard})
    checked = check(new, case, work, runner)
    if checked.status == "not_shown" and checked.run:
        return RepairTrial(
            repair, refusal=checked.result.reason, shown=f"On the work: {how_it_ran(checked.run)}"
        )
    if checked.status == "shown" and guard and not _can_fail(repair.command, runner):
        return RepairTrial(repair, refusal=CANNOT_FAIL)
    return RepairTrial(repair, checked)


def _can_fail(guard: str, runner: FreshRunner) -> bool:
    """It passed on the base and on the work, and may rightly ignore all that changed."""
    return failed_outright(run_once(runner, runner.repository.empty_tree, guard, "requirement"))
