"""Hold one attempt's work to the checks that the audits of the others added."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ...agents.quoting import clip, quote
from ..auditor.answer import Audit, NewDemand, NewRepair
from ..case import Case, FreshRunner
from ..contract.statuses import check
from ..contract.trying import side_by_side
from ..exam.examine import handed_in
from ..records.requirements import Requirement, RequirementStatus
from ..records.verdicts import AddedChecks, Demand, Verdict
from .demands import try_standing

LONGEST_SHOWN = 6000
FROM_ELSEWHERE = (
    "Other work was done on the same task, and its audit added the checks below. They now count as your own. "
    "One may assume a name or a design that the task leaves open, which is a mistake of the check's."
)


def added_by(verdicts: Iterable[tuple[Verdict, bool]]) -> AddedChecks:
    """Each of an attempt's verdicts comes with whether it was a comparison.

    There the auditor fits the others' checks to this work. Those that then pass are nothing new.
    """
    demands: dict[str, Demand] = {}
    repairs: dict[str, Requirement] = {}
    for verdict, is_a_comparison in verdicts:
        for tried in verdict.demands:
            if tried.status in ("dropped", "withdrawn"):
                demands.pop(tried.demand.command, None)
            elif tried.demand.source == "auditor" and (tried.status == "failed" or not is_a_comparison):
                demands[tried.demand.command] = tried.demand
        for result in verdict.requirements:
            if result.repair and (result.status == "failed" or not is_a_comparison):
                repairs[result.requirement.id] = result.requirement
    return AddedChecks(demands=tuple(demands.values()), repairs=tuple(repairs.values()))


def new_to(verdict: Verdict, others: Sequence[AddedChecks], heard: Sequence[AddedChecks]) -> AddedChecks:
    """Those that have been neither run on this work nor put to its auditor."""
    known = {tried.demand.command for tried in verdict.demands}
    known |= {demand.command for each in heard for demand in each.demands}
    had = {
        (one.id, command) for one in (r.requirement for r in verdict.requirements) for command in one.commands
    }
    had |= {(one.id, one.command or "") for each in heard for one in each.repairs}
    ids = {result.requirement.id for result in verdict.requirements}
    demands = {one.command: one for each in others for one in each.demands if one.command not in known}
    repairs = {(one.id, one.command): one for each in others for one in each.repairs if one.id in ids}
    return AddedChecks(
        demands=tuple(demands.values()), repairs=tuple(one for key, one in repairs.items() if key not in had)
    )


def changes_the_status(own: RequirementStatus, by_the_other: RequirementStatus) -> bool:
    """A failure that the work's own auditor let stand is never undone by a check made for other work."""
    if by_the_other == "failed":
        return own in ("shown", "review")
    return by_the_other == "shown" and own in ("not_shown", "review")


def against(verdict: Verdict, checks: AddedChecks, case: Case, runner: FreshRunner) -> AddedChecks:
    """Run them on the work, and give those whose result the verdict does not agree with."""
    work = handed_in(case, runner.repository)
    own: dict[str, RequirementStatus] = {one.requirement.id: one.status for one in verdict.requirements}
    results = side_by_side(lambda repaired: check(repaired, case, work, runner), checks.repairs)
    differing = [one for one in results if changes_the_status(own[one.requirement.id], one.status)]
    tried = try_standing(replace(case, demands=checks.demands, carried_demands=()), runner)
    return AddedChecks(
        demands=tuple(one.demand for one, _ in tried if one.status == "failed"),
        # Of several repairs to one requirement the last counts, so those that fail come last.
        repairs=tuple(one.requirement for one in sorted(differing, key=lambda one: one.status == "failed")),
    )


def as_findings(checks: AddedChecks) -> Audit:
    repairs = (
        NewRepair(requirement=one.id, why=repair.why, command=repair.command, guard=one.guard)
        for one in checks.repairs
        for repair in one.repairs[-1:]
    )
    demands = (NewDemand(command=one.command, why=one.why) for one in checks.demands)
    return Audit(model="", demands=tuple(demands), repairs=tuple(repairs))


def introduction(checks: AddedChecks) -> list[str]:
    """For the auditor, who has not seen them."""
    named = [
        (f"A repair of {one.id}", one.repairs[-1].why, one.repairs[-1].command) for one in checks.repairs
    ]
    named += [("A demand", one.why, one.command) for one in checks.demands]
    listed = [
        f"{name}:\n" + quote(clip(f"{why}\n$ {command}", LONGEST_SHOWN)) for name, why, command in named
    ]
    return [FROM_ELSEWHERE, *listed] if listed else []
