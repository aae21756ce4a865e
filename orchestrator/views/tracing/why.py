"""The chain from a claim, through each layer, to its receipts. The records' keys are public as JSON."""

import difflib

from ....agents.briefs import ClaimKind, Outcome, Premise
from ....agents.counts import left_out
from ....sandboxes.receipts import Ending, Purpose, Receipt
from ....sandboxes.record import Record
from ....sandboxes.refusal import Refusal
from ....verifiers.records.verdicts import Claim, Source, Status, Tag, Tried
from ...ledger.agent import Agent, Attempt
from ...ledger.events import Handover, Move
from ...ledger.state import RunState
from ..checklist import ChecklistItem, checklist_of
from ..result import result_of
from .claim_graph import ClaimGraph, Spread, last_claims, reach, withdrawn


class Retraction(Record):
    claim: str
    """The one that later evidence told against: this claim, or one that it rests on."""
    receipt: str
    reason: str
    after_merge: bool


class TracedClaim(Record):
    id: str
    agent: str
    kind: ClaimKind
    text: str
    source: Source
    status: Status
    """As it was judged. A `retraction` overrules it."""
    reason: str
    tree: str
    receipts: tuple[str, ...]
    rests_on: tuple[str, ...]
    handed_to: tuple[str, ...]
    withdrawn: bool
    retraction: Retraction | None


class EarlierReport(Record):
    summary: str
    tag: Tag
    move: Move
    objections: tuple[str, ...]
    claims: tuple[TracedClaim, ...]


class Audit(Record):
    auditor: str | None
    same_maker: bool
    receipts: tuple[str, ...]
    demands: tuple[Tried, ...]
    not_shown: tuple[str, ...]
    hint: str | None


class Layer(Record):
    id: str
    parent: str | None
    depth: int
    task: str
    model: str
    tag: Tag
    outcome: Outcome
    summary: str
    by_code: bool
    """Code wrote the summary, for an agent that was cut short."""
    exam: str
    grounds: str
    reasons: tuple[str, ...]
    premises: tuple[Premise, ...]
    handovers: tuple[Handover, ...]
    earlier_reports: tuple[EarlierReport, ...]
    audit: Audit | None


class TracedReceipt(Record):
    id: str
    agent: str
    purpose: Purpose
    command: str
    ending: Ending
    exit_code: int | None
    tree_before: str
    tree_after: str
    tests_passed: int | None
    tests_failed: tuple[str, ...]
    tests_left_out: tuple[str, ...]
    """Skips and expected failures, in words."""
    flags: tuple[str, ...]


class Explanation(Record):
    run: str
    tag: Tag
    scripted: bool
    base_tree: str
    claim: str | None
    """None when the agent that was asked about made no claim."""
    downstream: bool
    requirements: tuple[ChecklistItem, ...]
    """Only where it is the root's work as a whole that was asked about."""
    origins: tuple[Spread, ...]
    agents: tuple[Layer, ...]
    claims: tuple[TracedClaim, ...]
    receipts: tuple[TracedReceipt, ...]


def explain(state: RunState, name: str | None, downstream: bool = False) -> Explanation:
    """`name` is a claim, or an agent for its completion claim. By default it is the root."""
    graph = ClaimGraph(state)
    agent, asked = _find(state, name)
    starts = [asked] if asked else []
    # An agent that has not said "done" has no chain of its own, and the story is in those below it.
    below = [] if asked or downstream else list(state.descendants(agent))
    if downstream:
        chain = reach(starts, graph.dependents)
    else:
        made = (claim for one in (agent, *below) for claim in last_claims(one))
        starts = _with_its_report(state, asked) if asked else list(made)
        chain = reach(starts, lambda claim: [*graph.grounds(claim), *_with_its_report(state, claim)])
    premised = [name for claim in chain for name in graph.handed_to(claim)] if downstream else []
    names = dict.fromkeys(
        (*(one.id for one in (agent, *below)), *(claim.agent for claim in chain), *premised)
    )
    layers = [_layer(state.agents[name], state, graph) for name in names]
    place = {name: index for index, name in enumerate(names)}
    chain.sort(key=lambda claim: (place[claim.agent], claim != asked, int(claim.id[1:])))
    gone = {claim for name in names for claim in withdrawn(state.agents[name])}
    claims = [_claim(claim, state, graph, gone) for claim in chain]
    is_about_the_job = agent is state.root and not (downstream or name in state.claims)
    requirements = checklist_of(state) if is_about_the_job else ()
    cited = dict.fromkeys(
        (*(name for item in requirements for name in item.receipts), *_cited(layers, claims))
    )
    return Explanation(
        run=state.started.run,
        tag=result_of(state).tag,
        scripted=state.started.scripted,
        base_tree=next(iter(state.agents.values())).started.tree,
        claim=asked.id if asked else None,
        downstream=downstream,
        requirements=requirements,
        origins=tuple(graph.spreads(starts)),
        agents=tuple(layers),
        claims=tuple(claims),
        receipts=tuple(traced_receipt(state.receipts[name]) for name in cited if name in state.receipts),
    )


def _find(state: RunState, name: str | None) -> tuple[Agent, Claim | None]:
    if claim := state.claims.get(name or ""):
        return state.agents[claim.agent], claim
    if not state.root:
        raise Refusal(f"run {state.started.run} has no agent yet; take it up with `countersign resume`")
    if agent := state.root if name is None else state.agents.get(name):
        return agent, next((claim for claim in last_claims(agent) if claim.kind == "completion"), None)
    raise Refusal(unknown("claim", name or "", [*state.claims] or [*state.agents], state.started.run))


def unknown(what: str, name: str, known: list[str], run: str) -> str:
    digits = name[1:] if name[:1].isalpha() else name
    if digits.isdecimal() and len(digits) < 10:
        nearest = sorted(known, key=lambda other: abs(int(other[1:]) - int(digits)))[:3]
    else:
        nearest = difflib.get_close_matches(name[:100], known, n=3, cutoff=0)
    return f"run {run} has no {what} {name[:100]!r}; the nearest ids are {', '.join(nearest)}"


def _with_its_report(state: RunState, claim: Claim) -> list[Claim]:
    """To say "done" is to stand behind the whole report."""
    if claim.kind != "completion":
        return [claim]
    verdicts = (attempt.judged.verdict for attempt in state.agents[claim.agent].attempts if attempt.judged)
    report = next((verdict.claims for verdict in verdicts if claim in verdict.claims), ())
    return [claim, *(other for other in report if other != claim)]


def _cited(layers: list[Layer], claims: list[TracedClaim]) -> list[str]:
    audits = [layer.audit for layer in layers if layer.audit]
    earlier = [claim for layer in layers for report in layer.earlier_reports for claim in report.claims]
    last_first = dict.fromkeys(
        reversed(
            (
                *(name for audit in audits for name in audit.receipts),
                *(tried.receipt for audit in audits for tried in audit.demands if tried.receipt),
                *(name for claim in (*earlier, *claims) for name in claim.receipts),
                *(claim.retraction.receipt for claim in claims if claim.retraction),
            )
        )
    )
    return list(last_first)[::-1]


def _layer(agent: Agent, state: RunState, graph: ClaimGraph) -> Layer:
    verdict, gone = agent.verdict, withdrawn(agent)
    judged = [attempt for attempt in agent.attempts if attempt.judged]
    tries = [attempt for attempt in judged[:-1] if attempt.is_a_try]

    def earlier(attempt: Attempt) -> EarlierReport:
        assert attempt.judged
        then = attempt.judged.verdict
        return EarlierReport(
            summary=attempt.reported.report.summary,
            tag=then.tag,
            move=attempt.judged.move,
            objections=then.reasons,
            claims=tuple(_claim(claim, state, graph, gone) for claim in then.claims),
        )

    return Layer(
        id=agent.id,
        parent=agent.parent,
        depth=agent.depth,
        task=agent.brief.task,
        model=agent.model,
        tag=agent.tag,
        outcome=agent.outcome,
        summary=judged[-1].reported.report.summary if judged else "",
        by_code=bool(judged and judged[-1].reported.report.by_code),
        exam=verdict.account if verdict else "",
        grounds=verdict.grounds if verdict else "nothing",
        reasons=verdict.reasons if verdict else (),
        premises=agent.brief.premises,
        handovers=tuple(agent.handovers),
        earlier_reports=tuple(map(earlier, tries)),
        audit=verdict
        and Audit(
            auditor=verdict.auditor,
            same_maker=verdict.same_maker,
            receipts=tuple(
                run.id for run in state.receipts.values() if (run.agent, run.purpose) == (agent.id, "audit")
            ),
            demands=verdict.demands,
            not_shown=verdict.not_shown,
            hint=verdict.hint,
        ),
    )


def _claim(claim: Claim, state: RunState, graph: ClaimGraph, gone: set[str]) -> TracedClaim:
    fell = state.retracted.get(claim.id)
    # The agents' own commands come last: they are where a chain ends.
    receipts = sorted(
        claim.receipts, key=lambda name: name in state.receipts and state.receipts[name].purpose == "work"
    )
    return TracedClaim(
        **claim.model_dump(include=set(TracedClaim.model_fields) - {"receipts"}),
        receipts=tuple(receipts),
        handed_to=tuple(graph.handed_to(claim)),
        withdrawn=claim.id in gone,
        retraction=fell and Retraction(**fell.model_dump(include=set(Retraction.model_fields))),
    )


def traced_receipt(receipt: Receipt) -> TracedReceipt:
    tests = receipt.tests
    return TracedReceipt(
        **receipt.model_dump(include=set(TracedReceipt.model_fields) - {"flags"}),
        tests_passed=len(tests.passed) if tests else None,
        tests_failed=tuple(sorted((*tests.failed, *tests.broken))) if tests else (),
        tests_left_out=left_out(tests) if tests else (),
        flags=tuple(flag.detail for flag in receipt.flags),
    )
