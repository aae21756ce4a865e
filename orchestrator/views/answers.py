"""The user's answers, in the words that every view shares."""

from ...agents.quoting import some
from ...verifiers.records.requirements import Dropped
from ..ledger.events import Answer
from ..ledger.state import RunState


def in_brief(answer: Answer) -> str:
    parts = [f"“{answer.text}”"] if answer.text else []
    parts += [f"strike {some(answer.strike, 20)}"] if answer.strike else []
    return "; ".join((*parts, *(f"add “{text}”" for text in answer.add)))


def unread_of(state: RunState) -> tuple[str, ...]:
    return tuple(in_brief(received.answer) for received in state.unread_by(state.root))


def struck_of(state: RunState) -> list[Dropped]:
    contract = state.root.contract if state.root else None
    return [each for each in contract.dropped if each.why == "struck"] if contract else []


def what_became_of_it(state: RunState, *, is_going: bool) -> str:
    """For the sender of an answer that another process has put in the ledger."""
    root = state.root
    if not root or not state.unread_by(root):
        then = "The root has read it."
    elif not is_going:
        then = "The run has stopped since. The root reads it when you resume."
    elif root.awaited:
        then = f"The root reads it after it hears from {some(root.awaited)}; any strike holds at once."
    elif root.unjudged:
        then = "The root reads it once its report is checked, and then goes on."
    else:
        then = "The root reads it at its next step."
    return f"Run {state.started.run} has your answer. {then}"
