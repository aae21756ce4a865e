"""What a person should know before they take a run's work, the gravest first."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ...agents.quoting import some
from ..ledger.agent import Agent
from ..ledger.masking import Mask
from ..ledger.runs import Recording
from ..ledger.state import RunState
from .remarks import remarks_of
from .result import stall_of
from .sizes import what_is_unusual
from .summaries.accounts import Account, accounts_of, unverified_on_the_branch
from .tracing.claim_graph import ClaimGraph, Spread, last_claims, withdrawn
from .words import handover_text


@dataclass(frozen=True)
class Point:
    grave: bool
    title: str
    """Code's own words. All that an agent wrote is in `details`."""
    details: tuple[str, ...] = ()
    subject: str | None = None
    """The id of the agent or claim to look at."""


def attention(recording: Recording, scrub: Mask) -> list[Point]:
    state = recording.state
    points = [*_of_the_record(recording), *_of_the_root(state), *of_earlier_turns(state), *_of_remarks(state)]
    points += [*_of_claims(state), *_of_agents(state, scrub)]
    return sorted(points, key=lambda point: not point.grave)


def _of_the_record(recording: Recording) -> Iterator[Point]:
    state = recording.state
    if recording.damage:
        yield Point(True, "The ledger is damaged; nothing after this is shown", (str(recording.damage),))
    elif not state.ended or state.ended.stopped:
        yield Point(True, "The run has not finished")
    if unusual := what_is_unusual(state.ended.size if state.ended else None):
        yield Point(True, "The change is unusually large", unusual)
    if any(agent.verdict and agent.verdict.same_maker for agent in state.kept):
        yield Point(False, "The auditor is not known to be from another maker")
    if state.notes:
        yield Point(False, "Notes", tuple(dict.fromkeys(state.notes)))


def _of_the_root(state: RunState) -> Iterator[Point]:
    if root := state.root:
        last = accounts_of(root)[-1]
        if last.verdict and last.tag == "unverified":
            yield Point(True, "Why it is unverified", last.reasons, root.id)
        yield from _of_a_verdict(last)


def of_earlier_turns(state: RunState) -> Iterator[Point]:
    accounts = accounts_of(state.root) if state.root else []
    unjudged = [account.number for account in unverified_on_the_branch(accounts)]
    for account in accounts[:-1]:
        turn = f"Turn {account.number}"
        if account.number in unjudged:
            title = f"{turn} is unverified, and its work is on the branch; no later tag covers it"
            yield Point(True, title, account.reasons)
        elif account.verdict and account.tag == "unverified":
            yield Point(False, f"{turn} ended unverified", account.reasons)
        for point in _of_a_verdict(account):
            yield replace(point, grave=False, title=f"{turn}: {point.title[0].lower()}{point.title[1:]}")


def _of_a_verdict(account: Account) -> Iterator[Point]:
    if not (judged := account.judged):
        return
    verdict, agent = judged.verdict, judged.agent
    if verdict.tag == "verified" and verdict.rests_on == ("agent_tests",):
        yield Point(False, "The tag rests only on tests that the agent wrote", (), agent)
    if verdict.changed_tests:
        yield Point(True, "It passes only with tests that it changed", verdict.changed_tests, agent)
    if verdict.not_shown:
        yield Point(False, "What the checks do not show", verdict.not_shown, agent)


def _of_remarks(state: RunState) -> Iterator[Point]:
    for remarks in remarks_of(state):
        source = f" ({remarks.source})" if remarks.source else ""
        if remarks.doubts:
            yield Point(False, f"The agent's own doubts{source}", remarks.doubts, remarks.agent.id)
        if remarks.opinions:
            yield Point(False, f"The auditor's opinion{source}", remarks.opinions, remarks.agent.id)


def _of_claims(state: RunState) -> Iterator[Point]:
    for name, fell in state.retracted.items():
        if name == fell.claim and not state.is_set_aside(state.agents[state.claims[name].agent]):
            others = f", and with it {some(fell.dependents)}" if fell.dependents else ""
            claim = state.claims[name]
            title = f"{claim.agent}'s claim {name} was retracted{others}"
            grave = not state.ended or state.ended.tag == "unverified"
            yield Point(grave, title, (f"“{claim.text}”", fell.reason), name)
    travelled: dict[str, list[Spread]] = {}
    for spread in ClaimGraph(state).spreads(last_claims(state.root) if state.root else ()):
        if (spread.repeated_by or spread.built_on_by) and spread.claim not in state.retracted:
            travelled.setdefault(_journey(spread), []).append(spread)
    for journey, spreads in travelled.items():
        words = dict.fromkeys(f"“{state.claims[spread.claim].text}”" for spread in spreads)
        yield Point(True, journey, tuple(words), spreads[0].claim)


def _journey(spread: Spread) -> str:
    repeated = f"; {some(spread.repeated_by)} repeated it" if spread.repeated_by else ""
    built = f"; {some(spread.built_on_by)} built on it" if spread.built_on_by else ""
    return f"An unsupported claim began with {spread.origin}{repeated}{built}"


def _of_agents(state: RunState, scrub: Mask) -> Iterator[Point]:
    left_out: list[str] = []
    for agent in state.kept:
        if agent.ending and agent.ending.move == "ask_user" and (stall := stall_of(agent)):
            yield Point(True, f"{agent.id} is waiting for your answer", stall.needs, agent.id)
        if gone := _withdrawn_words(agent, state):
            yield Point(False, f"{agent.id} withdrew a claim after an objection", gone, agent.id)
        elif agent.tag == "verified" and (objections := _objections(agent)):
            yield Point(False, f"{agent.id} was sent back before it earned its tag", objections, agent.id)
        for handover in agent.handovers:
            child = state.agents[handover.child]
            if child.tag == "unverified" or handover.conflicts:
                conflicts = handover.model_copy(update={"conflicts": tuple(map(scrub, handover.conflicts))})
                left_out.append(f"{child.id}, {child.tag}, {handover_text(conflicts)}: {child.brief.task}")
    if left_out:
        yield Point(False, "Work that came up unverified, or did not merge", tuple(left_out))


def _objections(agent: Agent) -> tuple[str, ...]:
    judged = (attempt.judged for attempt in agent.attempts if attempt.judged)
    verdicts = (each.verdict for each in judged if each.move in ("object", "escalate"))
    return tuple(dict.fromkeys(reason for verdict in verdicts for reason in verdict.reasons))


def _withdrawn_words(agent: Agent, state: RunState) -> tuple[str, ...]:
    gone = withdrawn(agent)
    claims = (claim for claim in state.claims.values() if claim.id in gone) if gone else ()
    return tuple(dict.fromkeys(f"“{claim.text}”" for claim in claims))
