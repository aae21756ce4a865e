"""Requirements that the agent gives up, one by one. Nothing here does I/O."""

from collections.abc import Sequence
from dataclasses import replace

from ...agents.quoting import one_line
from ..case import Case
from ..records.requirements import Checked, RequirementResult

LONGEST_REASON = 2000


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
