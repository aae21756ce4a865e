"""A run as a list of test cases, for tools that read only those. Others see it, so it holds no output."""

from typing import Literal, NamedTuple

from ....agents.quoting import one_line
from ....verifiers.records.requirements import RequirementStatus
from ...ledger.masking import public_scrubber
from ...ledger.state import RunState
from ..checklist import checklist_of
from ..summaries.accounts import accounts_of, unverified_on_the_branch
from ..terminal import SCRIPTED
from ..words import outcome_text

Result = Literal["passed", "failed", "open"]
RESULTS: dict[RequirementStatus, Result] = {
    "shown": "passed",
    "failed": "failed",
    "not_shown": "failed",
    "review": "open",
}
LONGEST_NAME, LONGEST_REASON = 200, 1000


class Case(NamedTuple):
    name: str
    result: Result
    reasons: tuple[str, ...]


def cases_of(state: RunState) -> list[Case]:
    """The tag is the first, since a run can be unverified with every requirement shown."""
    accounts = accounts_of(state.root) if state.root else []
    verdict = accounts[-1].verdict if accounts else None
    scripted = (SCRIPTED,) if state.started.scripted else ()
    if verdict and state.ended and state.ended.tag == "verified":
        cases = [Case("verdict", "passed", (f"The tag rests on {verdict.grounds}.", *scripted))]
    else:
        reasons = accounts[-1].reasons if accounts else ()
        headline = f"The run is unverified (outcome: {outcome_text(state)})."
        cases = [Case("verdict", "failed", (headline, *reasons, *scripted))]
    cases += [
        Case(f"turn {turn.number}", "failed", ("Its work is on the branch, unverified.", *turn.reasons))
        for turn in unverified_on_the_branch(accounts)
    ]
    cases += [
        Case(f"{item.id} {item.text}", RESULTS[item.status], (f"{item.status_text}: {item.reason}",))
        for item in checklist_of(state)
    ]
    scrub = public_scrubber(state)
    return [
        Case(
            one_line(scrub(name), LONGEST_NAME),
            result,
            tuple(one_line(scrub(reason), LONGEST_REASON) for reason in reasons),
        )
        for name, result, reasons in cases
    ]
