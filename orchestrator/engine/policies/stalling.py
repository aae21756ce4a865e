"""The stall policies: from a verdict and its history to the next move."""

from collections.abc import Callable
from dataclasses import dataclass

from ....agents.briefs import Outcome
from ....verifiers.records.verdicts import Verdict
from ...ledger.events import Move

Decision = tuple[Move, Outcome]


@dataclass(frozen=True)
class Situation:
    outcome: Outcome
    """As reported."""
    verdict: Verdict
    corrections_left: int
    has_stronger_model: bool
    is_root: bool


Policy = Callable[[Situation], Decision]


def advise(situation: Situation) -> Decision:
    return "pass_up", situation.outcome


def correct(situation: Situation) -> Decision:
    if situation.outcome == "done" and situation.corrections_left > 0:
        return "object", "done"
    return "pass_up", "stalled"


def escalate(situation: Situation) -> Decision:
    move, outcome = correct(situation)
    return "escalate" if move == "pass_up" and situation.has_stronger_model else move, outcome


def halt(situation: Situation) -> Decision:
    move, outcome = correct(situation)
    return ("ask_user", "paused") if move == "pass_up" else (move, outcome)


POLICIES: dict[str, Policy] = {"advise": advise, "correct": correct, "escalate": escalate, "halt": halt}


def next_move(situation: Situation, policy: Policy) -> Decision:
    """A policy is asked only where the agent is stuck, or has something to put right."""
    outcome = situation.outcome
    if outcome in ("out_of_budget", "paused") or (outcome == "failed" and situation.is_root):
        return "suspend", outcome
    if outcome == "stalled" or (outcome == "done" and situation.verdict.objections):
        return policy(situation)
    return "pass_up", outcome
