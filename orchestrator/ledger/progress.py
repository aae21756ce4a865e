"""How far an agent has got with its requirements, and which state is its best. Nothing here does I/O."""

from collections.abc import Sequence

from ...sandboxes.record import Record
from ...verifiers.records.requirements import FLAWS, Contract, Requirement, RequirementResult, shown_ids

NOT_RUN = "its check has not been run on the work"

Results = Sequence[RequirementResult]


class Milestone(Record):
    """A commit that the run's branch was put at, and how the requirements stood there."""

    commit: str
    tree: str
    results: tuple[RequirementResult, ...]
    reported: bool = False
    """It is the work of one of the root's reports, and not a merge of its children's."""


def as_they_stand(
    contract: Contract | None, results: Results, given_up: Results = ()
) -> list[RequirementResult]:
    """One for each requirement that there now is. A result lapses when its check is replaced."""
    known = {(one.requirement.id, one.requirement.command): one for one in results}
    reasons = {one.requirement.id: one.given_up for one in given_up}
    found = (
        known.get((each.id, each.command)) or _untried(each) for each in (contract or Contract()).requirements
    )
    return [one.given_up_for(why) if (why := reasons.get(one.requirement.id)) else one for one in found]


def is_a_milestone(now: Results, best: Results) -> bool:
    """More is shown, and nothing is lost. A guard held before there was any work."""
    guards = {one.requirement.id for one in best if _is_an_untried_guard(one)}
    return shown_ids(now) > shown_ids(best) | guards


def is_no_worse(now: Results, best: Results) -> bool:
    """For the work that a run ends on. One requirement is not traded for another, but is for two."""
    return shown_ids(now) >= shown_ids(best) or len(shown_ids(now)) > len(shown_ids(best))


def _is_an_untried_guard(result: RequirementResult) -> bool:
    requirement = result.requirement
    return requirement.guard and bool(requirement.command) and not (result.receipts or result.given_up)


def _untried(requirement: Requirement) -> RequirementResult:
    if requirement.review and not requirement.command:
        return RequirementResult(requirement=requirement, status="review", reason=requirement.review)
    reason = NOT_RUN if requirement.command else FLAWS[requirement.flaw or "left_out"]
    return RequirementResult(requirement=requirement, status="not_shown", reason=reason)
