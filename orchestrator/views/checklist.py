"""The contract as a checklist: how each requirement stands, in the words that every view shares."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from ...sandboxes.record import Record
from ...verifiers.records.requirements import WHY_DROPPED, Repair, RequirementResult, RequirementStatus
from ...verifiers.records.rulings import Overruled
from ...verifiers.records.verdicts import Verdict
from ..ledger.agent import Agent
from ..ledger.progress import as_they_stand
from ..ledger.state import RunState
from .answers import struck_of, unread_of
from .summaries.accounts import accounts_of

MARKS: dict[RequirementStatus, str] = {"failed": "✗", "not_shown": "!", "review": "?", "shown": "✓"}
"""In the order in which they need attention."""


class ChecklistItem(Record):
    id: str
    text: str
    status: RequirementStatus
    reason: str
    receipts: tuple[str, ...]
    """The run that decided comes first."""
    command: str | None
    guard: bool
    author: Literal["auditor", "user"]
    repairs: tuple[Repair, ...]
    given_up: str | None = None
    """Why the agent says that it cannot be met. It is then `failed` or `not_shown`."""
    on_branch: bool = True
    """False if the branch holds none of the job's work, and this is about work that was left off it."""

    @property
    def status_text(self) -> str:
        return "given up" if self.given_up else self.status.replace("_", " ")

    @property
    def traits(self) -> list[str]:
        traits = {"added by the user": self.author == "user", "repaired": self.repairs, "guard": self.guard}
        return [name for name, has in traits.items() if has]


class Footnote(NamedTuple):
    """Something that qualifies the checklist."""

    label: str
    """For a terminal's margin."""
    title: str
    details: Sequence[str]


def checklist_of(state: RunState) -> tuple[ChecklistItem, ...]:
    """Of the commit on the branch, in the contract's order. It is empty for a run that has no contract."""
    if not (root := state.leader or state.root) or not root.contract:
        return ()
    verdict = _verdict_of_this_turn(root)
    results = verdict.requirements if verdict else ()
    on_branch = not verdict or state.is_check or bool(root.ending and verdict.accepted)
    if root.milestones and ((best := root.milestones[-1]).commit != root.base or not verdict):
        is_of_the_best = verdict and results and verdict.tree == best.tree
        results, on_branch = results if is_of_the_best else best.results, True
    return tuple(item_of(one, on_branch) for one in as_they_stand(root.contract, results, root.given_up))


def item_of(result: RequirementResult, on_branch: bool = True) -> ChecklistItem:
    requirement = result.requirement
    return ChecklistItem(
        id=requirement.id,
        text=requirement.text,
        status=result.status,
        reason=result.reason,
        receipts=result.receipts,
        command=requirement.command,
        guard=requirement.guard,
        author="user" if requirement.added else requirement.author,
        repairs=requirement.repairs,
        given_up=result.given_up,
        on_branch=on_branch,
    )


def overruled_tests_of(state: RunState) -> tuple[Overruled, ...]:
    """Those of earlier turns too, since their changes are on the branch."""
    verdicts = [account.verdict for account in accounts_of(state.root)] if state.root else []
    return tuple(dict.fromkeys(each for verdict in verdicts if verdict for each in verdict.overruled))


def _verdict_of_this_turn(root: Agent) -> Verdict | None:
    """One from before the user's latest words is about other work."""
    attempts = root.attempts[root.requests[-1].attempts_before :]
    return next((attempt.judged.verdict for attempt in reversed(attempts) if attempt.judged), None)


def urgent_first(items: Sequence[ChecklistItem]) -> list[ChecklistItem]:
    return sorted(items, key=lambda item: list(MARKS).index(item.status))


def tally(items: Sequence[ChecklistItem]) -> str:
    """Such as "3 of 5 shown, 1 failed, 1 for review". Empty if there are none."""
    shown = sum(item.status == "shown" for item in items)
    rest = counts_text([item for item in items if item.status != "shown"])
    where = " off the branch" if shown and not items[0].on_branch else ""
    return ", ".join(filter(None, (f"{shown:,} of {len(items):,} shown{where}", rest))) if items else ""


def counts_text(items: Sequence[ChecklistItem]) -> str:
    counts = Counter(item.status_text for item in urgent_first(items))
    return ", ".join(f"{count:,} {'for ' * (status == 'review')}{status}" for status, count in counts.items())


def footnotes_of(state: RunState) -> list[Footnote]:
    return [footnote for footnote in _footnotes(state) if footnote.details]


def _footnotes(state: RunState) -> Iterator[Footnote]:
    yield Footnote("Unread", "Answers that the agent reads when the run goes on", unread_of(state))
    overruled = [line for each in overruled_tests_of(state) for line in _overruled(each)]
    yield Footnote("Overruled", "Old tests that the task overrules", overruled)
    if not (root := state.root) or not (contract := root.contract):
        return
    repairs = [f"{item.id}: {repair.why}" for item in checklist_of(state) for repair in item.repairs]
    yield Footnote("Repaired", "Checks that the auditor repaired after it saw the work", repairs)
    struck = [f"{each.id} “{each.text}”: {WHY_DROPPED[each.why]}" for each in struck_of(state)]
    yield Footnote("Struck", "Requirements that the user struck", struck)
    dropped = [
        f"{each.id or ''} “{each.text}”: {WHY_DROPPED[each.why]}".lstrip()
        for each in contract.dropped
        if each.why != "struck"
    ]
    yield Footnote("Dropped", "Requirements that were dropped", dropped)
    unquoted = [f"“{part}” is in no requirement" for part in contract.unquoted]
    yield Footnote("Unquoted", "Parts of the task that the contract does not quote", unquoted)


def _overruled(ruling: Overruled) -> Iterator[str]:
    for test in ruling.tests:
        how = (
            "deleted"
            if test in ruling.deleted
            else "run only as it now is"
            if test in ruling.not_run
            else "changed"
        )
        yield f"{test} was {how}, for “{ruling.quote}”"
