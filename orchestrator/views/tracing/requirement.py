"""`why q2`: one requirement, its check, and how that ran. The records' keys are public as JSON."""

from ....sandboxes.record import Record
from ....sandboxes.refusal import Refusal
from ....verifiers.records.requirements import WHY_DROPPED, RequirementStatus
from ....verifiers.records.verdicts import Tag
from ...ledger.masking import Mask
from ...ledger.state import RunState
from ..checklist import ChecklistItem, checklist_of
from ..result import result_of
from .why import TracedReceipt, traced_receipt, unknown

END_OF_OUTPUT = 2000


class AtAReport(Record):
    report: int
    """The root's reports count from 1."""
    status: RequirementStatus
    receipts: tuple[str, ...]


class RequirementExplanation(Record):
    run: str
    tag: Tag
    scripted: bool
    base_tree: str
    """The one that the requirement was written for."""
    requirement: ChecklistItem
    history: tuple[AtAReport, ...]
    receipts: tuple[TracedReceipt, ...]
    output: str
    """The end of what the deciding run printed."""


def explain_requirement(state: RunState, name: str, mask: Mask) -> RequirementExplanation:
    root, items = state.root, {item.id: item for item in checklist_of(state)}
    if not root or not root.contract or name not in items:
        raise Refusal(_why_there_is_none(state, name, list(items)))
    item, written = items[name], next(each for each in root.contract.requirements if each.id == name)
    history = tuple(
        AtAReport(report=number, status=result.status, receipts=result.receipts)
        for number, attempt in enumerate(root.attempts, 1)
        for result in (attempt.judged.verdict.requirements if attempt.judged else ())
        if result.requirement.id == name
    )
    cited = dict.fromkeys((*item.receipts, written.base_receipt))
    receipts = [state.receipts[each] for each in cited if each in state.receipts]
    return RequirementExplanation(
        run=state.started.run,
        tag=result_of(state).tag,
        scripted=state.started.scripted,
        base_tree=written.base,
        requirement=item,
        history=history,
        receipts=tuple(map(traced_receipt, receipts)),
        output=mask(receipts[0].output).strip()[-END_OF_OUTPUT:] if receipts else "",
    )


def _why_there_is_none(state: RunState, name: str, known: list[str]) -> str:
    contract = state.root.contract if state.root else None
    if gone := next((each for each in (contract.dropped if contract else ()) if each.id == name), None):
        return f"{name} is no longer a requirement of run {state.started.run}: {WHY_DROPPED[gone.why]}"
    if not known:
        return f"run {state.started.run} has no requirements; `countersign why` traces its claims"
    return unknown("requirement", name, known, state.started.run)
