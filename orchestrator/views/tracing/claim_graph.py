"""The graph that claims make by resting on one another, and where in it a false one began."""

from collections.abc import Callable, Iterable
from typing import Literal

from ....sandboxes.record import Record
from ....verifiers.records.verdicts import Claim, Status
from ...ledger.agent import Agent
from ...ledger.state import RunState

Standing = Status | Literal["retracted"]


class Spread(Record):
    """A claim that does not stand, at its source, and how far it travelled."""

    claim: str
    origin: str
    repeated_by: tuple[str, ...]
    built_on_by: tuple[str, ...]


class ClaimGraph:
    def __init__(self, state: RunState) -> None:
        self._state = state
        self._resting: dict[str, list[Claim]] = {}
        self._handed: dict[str | None, list[str]] = {}
        for claim in state.claims.values():
            for ground in claim.rests_on:
                self._resting.setdefault(ground, []).append(claim)
        for agent in state.agents.values():
            for premise in agent.brief.premises:
                self._handed.setdefault(premise.claim, []).append(agent.id)

    def standing(self, claim: Claim) -> Standing:
        return "retracted" if claim.id in self._state.retracted else claim.status

    def stands(self, claim: Claim) -> bool:
        return self.standing(claim) == "supported"

    def is_false(self, claim: Claim) -> bool:
        return self.standing(claim) not in ("supported", "unchecked")

    def grounds(self, claim: Claim) -> list[Claim]:
        return [self._state.claims[name] for name in claim.rests_on if name in self._state.claims]

    def dependents(self, claim: Claim) -> list[Claim]:
        return self._resting.get(claim.id, [])

    def handed_to(self, claim: Claim) -> list[str]:
        """The agents that got it as a premise."""
        return self._handed.get(claim.id, [])

    def spreads(self, claims: Iterable[Claim]) -> list[Spread]:
        """For those of these claims that are false, each place where that began."""
        fallen = reach(filter(self.is_false, claims), self._fallen_grounds)
        return [self._spread(claim) for claim in fallen if not self._fallen_grounds(claim)]

    def _fallen_grounds(self, claim: Claim) -> list[Claim]:
        retraction = self._state.retracted.get(claim.id)
        if retraction and retraction.claim == claim.id:
            return []  # Evidence told against this very claim.
        if retraction:
            return [ground for ground in self.grounds(claim) if ground.id in self._state.retracted]
        return [ground for ground in self.grounds(claim) if not self.stands(ground)]

    def _spread(self, source: Claim) -> Spread:
        carriers = reach([source], self._carriers)
        repeated = [claim.agent for claim in carriers if claim.kind == source.kind and not self.stands(claim)]
        premised = [agent for claim in carriers if not self.stands(claim) for agent in self.handed_to(claim)]
        built = [
            agent for agent in (*(claim.agent for claim in carriers), *premised) if agent not in repeated
        ]
        return Spread(
            claim=source.id,
            origin=source.agent,
            repeated_by=tuple(agent for agent in dict.fromkeys(repeated) if agent != source.agent),
            built_on_by=tuple(dict.fromkeys(built)),
        )

    def _carriers(self, claim: Claim) -> list[Claim]:
        """A parent that was told of a false report, and then earned its own claim, did not carry it on."""
        above = {agent.id for agent in self._state.ancestors(self._state.agents[claim.agent])}
        return [
            later
            for later in self.dependents(claim)
            if not (later.agent in above and self.stands(later) and later.kind == claim.kind)
        ]


def reach(starts: Iterable[Claim], step: Callable[[Claim], Iterable[Claim]]) -> list[Claim]:
    """Depth first, each claim once."""
    found: dict[str, Claim] = {}
    waiting = list(starts)[::-1]
    while waiting:
        if (claim := waiting.pop()).id not in found:
            found[claim.id] = claim
            waiting += list(step(claim))[::-1]
    return list(found.values())


def last_claims(agent: Agent) -> tuple[Claim, ...]:
    return agent.verdict.claims if agent.verdict else ()


def withdrawn(agent: Agent) -> set[str]:
    """Claims that drew an objection, and that its last report no longer makes."""
    kept = {_gist(claim) for claim in last_claims(agent)}
    objected = (attempt.judged.verdict for attempt in agent.attempts if attempt.judged)
    return {
        claim.id
        for verdict in objected
        for claim in verdict.claims
        if claim.lowers_tag and _gist(claim) not in kept
    }


def _gist(claim: Claim) -> tuple[str, str]:
    return claim.kind, "" if claim.kind == "completion" else " ".join(claim.text.casefold().split())
