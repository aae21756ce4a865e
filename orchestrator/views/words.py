"""Wording that the terminal, the page and the pull request share."""

from collections.abc import Mapping
from itertools import islice

from ...agents.quoting import some
from ...sandboxes.receipts import Purpose
from ...verifiers.records.verdicts import Source
from ..ledger.events import Handover, Move
from ..ledger.state import RunState
from .sizes import size_text

MOVES: dict[Move, str] = {
    "pass_up": "went up",
    "object": "was sent back",
    "escalate": "went to a stronger model",
    "ask_user": "waited for the user",
    "suspend": "was put on hold",
}
PURPOSES: dict[Purpose, str] = {
    "work": "run by the agent",
    "exam": "exam, in a fresh sandbox",
    "hidden": "hidden check",
    "probe": "probe, in a fresh sandbox",
    "demand": "auditor's demand",
    "requirement": "a requirement's check",
    "audit": "run by the auditor",
    "lookup": "read by the host",
}
SOURCES: dict[Source, str] = {
    "outcome": "made by reporting done",
    "listed": "listed by the agent",
    "found": "found in its summary",
    "heard": "heard by the auditor",
}
READ_FIRST = 3


def read_first(risks: Mapping[str, float]) -> str:
    """The head of a reading order. Empty when there is nothing to choose between."""
    first = islice(risks.items(), READ_FIRST if len(risks) > 1 else 0)
    return ", ".join(f"{agent} ({risk_text(risk)})" for agent, risk in first)


def risk_text(risk: float) -> str:
    return f"risk {risk:.2f}"


def handover_text(handover: Handover) -> str:
    if handover.conflicts:
        return f"not merged (conflicts in {some(handover.conflicts, 3)})"
    return "merged" if handover.merged else "not merged"


def outcome_text(state: RunState) -> str:
    if not state.ended:
        return "not finished"
    return "stopped" if state.ended.stopped else state.ended.outcome.replace("_", " ")


def checked_text(state: RunState) -> str:
    """By ids alone, since a stranger may have named the branch."""
    work, size = state.started.submitted, state.ended and state.ended.size
    assert work
    return f"commit {work.head[:10]} against {work.base[:10]}{f': {size_text(size)}' if size else ''}"


def branch_text(state: RunState) -> str:
    """What the run's branch holds, as a sentence."""
    if not (ended := state.ended):
        return "The run is still going, or was killed."
    if state.is_check:
        return f"The check is of {checked_text(state)}."
    if ended.commit == state.started.base:
        return "The branch holds no changes."
    work = (
        f"only the accepted work of {some(ended.salvaged)}" if ended.salvaged else "work that passed its exam"
    )
    return f"The branch holds {work}{f': {size_text(ended.size)}' if ended.size else ''}."
