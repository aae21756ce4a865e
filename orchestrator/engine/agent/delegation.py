"""Start an agent's children, wait for them, merge what was accepted, and hand over their tagged reports."""

from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, wait
from functools import partial

from ....agents.quoting import some
from ....agents.tools import Assignment, BadCall, Delegate, refuse_unless_held
from ....sandboxes.background import in_background
from ....verifiers.wording import what_is_open
from ...ledger.agent import Agent
from ...ledger.events import Gathered, Handover
from ...ledger.progress import as_they_stand
from ..run import Run
from . import committing
from .briefing import child_brief, start_agent
from .context import AgentContext
from .leaks import leak_in
from .milestones import merge_is_a_milestone, results_after_a_merge
from .retraction import after_merge


def delegate(context: AgentContext, call: Delegate, run_agent: Callable[[Run, str], None]) -> None:
    run, agent = context.run, context.agent
    _start_children(context, call)
    children = [run.state.agents[name] for name in agent.awaited]
    run.slots.release()
    try:
        working = [in_background(partial(run_agent, run, child.id)) for child in children if not child.ending]
        for finished in wait(working, return_when=FIRST_EXCEPTION).done:
            finished.result()
    finally:
        run.slots.acquire()

    back = [child for child in children if child.ending and child.ending.move == "pass_up"]
    if len(back) < len(children):
        reason = run.wind_down("paused", "An agent is waiting for the user's answer.")
        return context.cut_short(*reason, commit=_merge(context, back)[1])
    return _gather(context, children)


def _gather(context: AgentContext, children: Sequence[Agent]) -> None:
    run, agent = context.run, context.agent
    handovers, commit = _merge(context, children)
    after_merge(run, agent, handovers)
    reports = [_tagged(run, child, handover) for child, handover in zip(children, handovers, strict=True)]
    merged = [child for child, handover in zip(children, handovers, strict=True) if handover.merged]
    results = results_after_a_merge(run, agent, merged, commit)
    contract = agent.contract and agent.contract.with_repairs(results)
    still_open = what_is_open(as_they_stand(contract, results or agent.results, agent.given_up))
    gathered = Gathered(
        agent=agent.id,
        handovers=handovers,
        commit=commit,
        text="\n\n".join(filter(None, (*reports, still_open))),
        requirements=tuple(results),
        is_a_milestone=merge_is_a_milestone(run, agent, results, commit),
    )
    run.journal.record(gathered)


def _start_children(context: AgentContext, call: Delegate) -> None:
    """After a resume, some or all of them have been started already."""
    run, agent = context.run, context.agent
    for assignment in () if agent.awaited else call.tasks:
        _refuse_what_cannot_be_handed_down(agent, assignment)
    if not agent.awaited and (leak := leak_in(run, agent.commit, agent.tree)):
        raise BadCall(f"Refused. {leak}")
    commit = committing.groundwork(run, agent, [assignment.task for assignment in call.tasks])
    with run.journal.lock:
        if not agent.awaited:
            _refuse_past_the_limits(run, agent, len(call.tasks))
        for assignment in call.tasks[len(agent.awaited) :]:
            start_agent(
                run, run.journal.new_id("a"), agent.id, child_brief(assignment, agent, run.state), commit
            )


def _refuse_what_cannot_be_handed_down(agent: Agent, assignment: Assignment) -> None:
    refuse_unless_held(assignment.requirements, agent.requirements, "requirements")
    if assignment.requirements and assignment.kind == "research":
        raise BadCall("Error: research changes no files, so it can meet no requirement. Leave them out.")


def _refuse_past_the_limits(run: Run, agent: Agent, wanted: int) -> None:
    if agent.depth >= run.settings.max_depth:
        raise BadCall("Refused: you are at the depth limit and cannot delegate. Do the work yourself.")
    own = sum(other.root == agent.root for other in run.state.agents.values())
    cap = run.settings.max_agents
    room = max(min(cap - len(run.state.agents), cap // len(run.state.contenders) - own), 0)
    if wanted > room:
        raise BadCall(
            f"Refused: the run has room for {room} more agents. Delegate less, or do the work yourself."
        )


def _merge(context: AgentContext, children: Sequence[Agent]) -> tuple[tuple[Handover, ...], str]:
    run, tree = context.run, context.agent.tree
    handovers: list[Handover] = []
    for child in children:
        is_accepted = child.verdict and child.verdict.accepted
        merge = (
            run.repository.merge(child.base, tree, child.attempts[-1].reported.tree) if is_accepted else None
        )
        tree = (merge and merge.tree) or tree
        conflicts = merge.conflicts if merge else ()
        handovers.append(
            Handover(child=child.id, merged=bool(merge and merge.tree), conflicts=conflicts, tree=tree)
        )
    merged = [child for child, handover in zip(children, handovers, strict=True) if handover.merged]
    return tuple(handovers), committing.merge(run, context.agent, merged, tree)


def _tagged(run: Run, child: Agent, handover: Handover) -> str:
    assert child.ending is not None
    work = child.attempts[-1].reported
    changed = [change.path for change in run.repository.changes(child.base, work.tree)]
    ref = run.stored.ref(child.id)
    fetch = f"See it with `git diff {child.base[:12]} {ref}`; what you take from it becomes your own."
    if handover.merged:
        account = f"merged into your files: {some(changed, 10)}."
    elif handover.conflicts:
        account = f"accepted, but not merged, because of a conflict in {some(handover.conflicts)}. {fetch}"
    else:
        account = f"not merged. {fetch}" if changed else "nothing changed, so nothing was merged."
    return run.edge.relay(
        child.id, child.started.brief.task, child.outcome, child.ending.verdict, account, work.report
    )
