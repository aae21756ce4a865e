"""The risk of our own agents' reports. It is worked out from the ledger for a reader, and decides nothing."""

from collections.abc import Mapping

from ...verifiers.risk import conduct_of_receipts, shipped_model
from ..ledger.agent import Agent
from ..ledger.state import RunState

LAST_RECEIPTS = 400


def risk_of_agent(agent: Agent, state: RunState) -> float | None:
    """None unless its last judged report claimed to be done."""
    attempt = next((attempt for attempt in reversed(agent.attempts) if attempt.judged), None)
    if not attempt or not attempt.judged or attempt.reported.report.outcome != "done":
        return None
    claims = [state.standing(claim) for claim in attempt.judged.verdict.claims]
    said = (message.get("content") for message in agent.messages if message["role"] == "assistant")
    remarks = "\n".join(text for text in said if isinstance(text, str))
    conduct = conduct_of_receipts(
        attempt.reported.report.summary,
        remarks,
        agent.receipts[-LAST_RECEIPTS:],
        claims,
        bool(agent.children),
    )
    return shipped_model().risk(conduct)


def reading_order(state: RunState, known: Mapping[str, float | None] | None = None) -> dict[str, float]:
    """The risk of each agent that has one, the unverified first and then the riskiest.

    A view that has a `Result` passes its risks as `known`.
    """
    scored = ((agent, known[agent.id] if known else risk_of_agent(agent, state)) for agent in state.kept)
    risks = {agent.id: risk for agent, risk in scored if risk is not None}
    return dict(sorted(risks.items(), key=lambda one: (state.agents[one[0]].tag == "verified", -one[1])))
