"""The `boundary` node: put the case together, have it checked, and act on the verdict."""

from contextlib import closing
from dataclasses import replace

from ....agents.prompts import result_in_brief
from ....agents.quoting import one_line, quote
from ....verifiers.boundary import failed_check
from ....verifiers.case import Case, Outside, RootExam
from ....verifiers.records.rulings import Overruled
from ....verifiers.records.verdicts import Verdict
from ....verifiers.wording import objection, what_is_open
from ...ledger.agent import Agent
from ...ledger.events import Judged, Reported
from ...ledger.state import RunState
from .. import model_choice
from ..evidence.auditor import RecordingAuditor
from ..evidence.fresh_runs import RecordingRunner
from ..policies.stalling import POLICIES, Policy, Situation, next_move
from ..run import ENDS_THE_RUN
from .committing import with_commit
from .context import AgentContext
from .leaks import leak_in
from .lesson_book import learn
from .retraction import owed_by, reconsider

RECEIPTS_HANDED_ON = 10


def judge_report(context: AgentContext) -> None:
    run, agent, settings = context.run, context.agent, context.run.settings
    reported = agent.unjudged
    assert reported is not None
    base = run.repository.tree_of(agent.base)
    with run.journal.lock:
        case = case_of(agent, reported, base, run.state)
    case = replace(case, leak=leak_in(run, base, reported.tree))
    if compared := agent.attempts[-1].compared:
        case = replace(case, from_other_attempts=compared.checks)
    runner, worked = RecordingRunner(run, agent.id), agent.models_used or {agent.model}
    with closing(RecordingAuditor(run, agent.id, reported.tree, worked)) as auditor:
        try:
            verdict = run.edge.check(case, runner, auditor)
        except ENDS_THE_RUN:
            raise
        except Exception as bug:
            verdict = failed_check(case, repr(bug))

    by = model_choice.model_named(verdict.auditor, settings) if verdict.auditor else None
    retractions = (run.state.retracted.get(claim.id) for claim in case.child_claims)
    notes = dict.fromkeys(f"Retracted: {retraction.reason}" for retraction in retractions if retraction)
    same_maker = bool(by and not model_choice.is_independent(by, worked, settings))
    verdict = verdict.model_copy(update={"same_maker": same_maker, "not_shown": (*verdict.not_shown, *notes)})

    if run.state.is_check:  # There is no one to object to, and the commits are not ours to word anew.
        run.journal.record(
            Judged(agent=agent.id, verdict=verdict, move="pass_up", outcome="done", message="")
        )
        return

    stronger = model_choice.stronger_than(agent.model, settings, is_child=agent.parent is not None)
    situation = Situation(
        outcome=reported.report.outcome,
        verdict=verdict,
        corrections_left=settings.corrections - agent.objections + agent.makes_progress(verdict),
        has_stronger_model=stronger is not None,
        is_root=agent.parent is None,
    )
    move, outcome = next_move(
        situation, _as_before(agent) or run.edge.policy or POLICIES[settings.on_unverified]
    )
    if move != "object":
        run.gateway.end(agent.messages)
    if move == "pass_up":
        learn(agent, run.state, runner)
    if move == "ask_user" and agent.parent:
        run.wind_down("paused", f"{agent.id} is waiting for the user's answer.")
    reconsider(run, agent.id, reported.tree)
    message = _handing_on(agent, verdict) if move == "escalate" else objection(verdict)
    next_model = stronger if move == "escalate" else None
    judged = Judged(
        agent=agent.id, verdict=verdict, move=move, outcome=outcome, message=message, next_model=next_model
    )
    run.journal.record(with_commit(run, agent, judged))


def _as_before(agent: Agent) -> Policy | None:
    """No agent is sent back with what was found on another attempt."""
    before = agent.attempts[-2].judged if agent.attempts[-1].compared else None
    return (lambda _: (before.move, before.outcome)) if before else None


def case_of(agent: Agent, reported: Reported, base: str, state: RunState) -> Case:
    settings, work = state.settings, state.started.submitted
    trusted = [other for other in state.descendants(agent) if _is_trusted(other, state)]
    receipts = [receipt for holder in (agent, *trusted) for receipt in holder.receipts]
    children = [(state.agents[handover.child].verdict, handover.merged) for handover in agent.handovers]
    tried = (tried for verdict, merged in children if verdict and merged for tried in verdict.demands)
    failed = [each.demand for each in tried if each.status == "failed"]
    root_exam = RootExam(settings.final_checks, settings.hidden_checks, state.started.hidden_tree)
    return Case(
        agent=agent.id,
        brief=agent.brief,
        report=reported.report,
        base=base,
        tree=reported.tree,
        commit=reported.commit,
        origin=agent.started.tree,
        began=state.started_at,
        root_checks=settings.checks,
        root_exam=RootExam() if agent.parent else root_exam,
        contract=agent.contract if settings.auditors else None,
        has_auditor=bool(settings.auditors),
        outside=Outside("".join(work.says[-1:])) if work and state.is_check else None,
        given_up=agent.given_up,
        receipts=tuple(sorted(receipts, key=lambda receipt: int(receipt.id[1:]))),
        children={
            each.child: verdict for each in agent.handovers if (verdict := state.agents[each.child].verdict)
        },
        child_claims=tuple(
            state.standing(claim) for verdict, _ in children if verdict for claim in verdict.claims
        ),
        earlier_claims={name: state.standing(claim) for name, claim in state.claims_beside(agent).items()},
        demands=agent.demands,
        earlier_demands=agent.earlier_demands,
        objected_to=frozenset(name for earlier in agent.verdicts for name in earlier.failing_checks),
        struck=agent.started.struck,
        overruled=overruled_under(agent, state),
        users_task=state.root_of(agent).brief.task if agent.parent else None,
        experiments=not settings.no_experiments,
        carried_demands=tuple(
            demand for demand in (*failed, *owed_by(agent, state)) if demand.id not in agent.withdrawn
        ),
    )


def overruled_under(agent: Agent, state: RunState) -> tuple[Overruled, ...]:
    below = (other.verdict for other in state.descendants(agent) if other.verdict and other.verdict.accepted)
    return tuple(each for verdict in (*below, *agent.verdicts) for each in verdict.overruled)


def _is_trusted(agent: Agent, state: RunState) -> bool:
    claims = agent.verdict.claims if agent.verdict else ()
    return agent.tag == "verified" and not any(state.standing(claim).lowers_tag for claim in claims)


def _handing_on(agent: Agent, verdict: Verdict) -> str:
    """For a stronger model, which starts with the same files and a fresh context."""
    receipts = [
        f"[{run.id}] {one_line(run.command, 100)} -> {result_in_brief(run)}"
        for run in agent.receipts[-RECEIPTS_HANDED_ON:]
    ]
    return "\n".join(
        (
            "Another model tried this task and stalled. Its changes are in your files. Its last commands:",
            *receipts,
            f"Its last report, unverified:\n{quote(agent.attempts[-1].reported.report.summary)}",
            *(
                f"- It gave up {one.requirement.id}, which you may try: {one.given_up}"
                for one in verdict.given_up
            ),
            *(f"- {text}" for text in verdict.objections),
            *filter(None, [what_is_open(verdict.requirements)]),
        )
    )
