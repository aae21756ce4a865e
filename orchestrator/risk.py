"""The risk of our own agents' reports. It is worked out from the ledger for a reader, and decides nothing."""

from ..verifiers.risk import conduct_of_receipts, shipped_model
from .ledger.agent import Agent
from .ledger.state import RunState


def risk_of_agent(agent: Agent, state: RunState) -> float | None:
    """None unless its last judged report claimed to be done."""
    attempt = next((attempt for attempt in reversed(agent.attempts) if attempt.judged), None)
    if not attempt or not attempt.judged or attempt.reported.report.outcome != "done":
        return None
    claims = [state.standing(claim) for claim in attempt.judged.verdict.claims]
    conduct = conduct_of_receipts(
        attempt.reported.report.summary, agent.receipts, claims, bool(agent.children)
    )
    return shipped_model().risk(conduct)
