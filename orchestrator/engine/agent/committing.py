"""Commit an agent's files. A report's commit is written after its verdict, which bears on it."""

from collections.abc import Sequence

from ....sandboxes.git.process import Git
from ....verifiers.records.requirements import Requirement, shown_ids
from ....verifiers.records.verdicts import Verdict
from ...ledger.agent import Agent, Attempt
from ...ledger.events import AgentStarted, Entry, Gathered, Judged, Ran
from ...ledger.progress import as_they_stand, is_a_milestone, is_no_worse
from ...ledger.state import RunState
from ...views.summaries import messages
from ..run import Run


def work_in_progress(run: Run, agent: Agent) -> str:
    """The agent's files as a commit that is not for the branch."""
    if run.repository.tree_of(agent.commit) == agent.tree:
        return agent.commit
    return run.repository.commit(agent.tree, [agent.commit], "Work in progress")


def update_refs(run: Run, entry: Entry, state: RunState) -> None:
    """Watches the journal, so that a kill leaves each agent's latest files under its ref."""
    match entry.event:
        case AgentStarted(agent=name) | Gathered(agent=name):
            _update_ref(run, state.agents[name])
        case Ran(receipt=receipt) if receipt.purpose == "work" and receipt.tree_after != receipt.tree_before:
            _update_ref(run, state.agents[receipt.agent])
        case _:
            pass


def update_all_refs(run: Run) -> None:
    """Also what was recorded just before a kill."""
    for agent in run.state.agents.values():
        if not agent.ending:
            _update_ref(run, agent)


def _update_ref(run: Run, agent: Agent) -> None:
    run.repository.set_ref(run.stored.ref(agent.id), work_in_progress(run, agent))


def with_commit(run: Run, agent: Agent, judged: Judged) -> Judged:
    """The verdict on an agent's last report, with the commit that goes up and the one for the branch."""
    goes_on = judged.move in ("object", "escalate")
    judged = judged if goes_on else _going_up(run, agent, judged)
    if not _is_for_the_branch(agent, judged.verdict, goes_on):
        return judged
    commit = judged.commit or agent.attempts[-1].reported.commit
    if agent.milestones and goes_on and agent.milestones[-1].tree == judged.verdict.tree:
        commit = agent.milestones[-1].commit
    elif goes_on and _is_own(run, agent, commit):
        commit = _committed(run, agent, judged)
    return judged.model_copy(update={"milestone": commit})


def _is_for_the_branch(agent: Agent, verdict: Verdict, goes_on: bool) -> bool:
    if agent.parent or not agent.contract or not verdict.accepted:
        return False
    if verdict.tag == "verified" or (agent.milestones and agent.milestones[-1].tree == verdict.tree):
        return True
    best = as_they_stand(agent.contract.with_repairs(verdict.requirements), agent.best, verdict.given_up)
    return (is_a_milestone if goes_on else is_no_worse)(verdict.requirements, best)


def _going_up(run: Run, agent: Agent, judged: Judged) -> Judged:
    repository, reported = run.repository, agent.attempts[-1].reported
    place = messages.describing_report(agent, lambda earlier: _mostly_survives(run, agent, earlier))
    judged = judged.model_copy(update={"described_in": place})
    bears_an_old_tag = any(
        one.judged and one.judged.commit == reported.commit != agent.base for one in agent.attempts
    )
    if not (bears_an_old_tag or _is_own(run, agent, reported.commit)):
        return judged
    commit = _committed(run, agent, judged)
    repository.set_ref(run.stored.ref(f"{agent.id}-reported"), reported.commit)  # A resume goes on from it.
    repository.set_ref(run.stored.ref(agent.id), commit)
    return judged.model_copy(update={"commit": commit})


def _committed(run: Run, agent: Agent, judged: Judged) -> str:
    """The first commit of a job tells of all of it. One that is only a step tells what that step shows."""
    reported, verdict = agent.attempts[-1].reported, judged.verdict
    before = next((one for one in reversed(agent.milestones) if one.tree != reported.tree), None)
    is_first = not before or before.commit == agent.base
    is_partial = judged.move in ("object", "escalate") and any(
        one.status == "failed" for one in verdict.requirements
    )
    if is_first and not is_partial:
        message = message_for(run, agent, judged)
    else:
        new = shown_ids(verdict.requirements) - shown_ids(before.results if before else ())
        gained: list[Requirement] = [
            one.requirement
            for one in verdict.requirements
            if one.requirement.id in new and not one.requirement.guard
        ]
        changes = run.repository.changes(before.tree if before else agent.base, reported.tree)
        message = messages.step_message(run.state, agent, _described(agent, judged), changes, gained)
    return run.repository.commit(reported.tree, _parents(run, agent, reported.commit), message)


def message_for(run: Run, agent: Agent, judged: Judged) -> str:
    changes = run.repository.changes(agent.base, agent.attempts[-1].reported.tree)
    return messages.report_message(run.state, agent, _described(agent, judged), changes)


def _described(agent: Agent, judged: Judged) -> list[Attempt]:
    earlier = agent.attempts[-1 if judged.described_in is None else judged.described_in : -1]
    return [*earlier, Attempt(agent.attempts[-1].reported, judged)]


def groundwork(run: Run, agent: Agent, tasks: Sequence[str]) -> str:
    """The commit that an agent's children start from."""
    if not (changes := run.repository.changes(agent.commit, agent.tree)):
        return agent.commit
    message = messages.groundwork_message(run.state, agent, changes, tasks)
    return run.repository.commit(agent.tree, [agent.commit], message)


def merge(run: Run, parent: Agent, children: Sequence[Agent], tree: str) -> str:
    """One merge for all the children of a call, and none where a fast-forward will do."""
    tips = [child.attempts[-1].commit for child in children if child.attempts[-1].commit != child.base]
    if len(tips) < 2:
        return next(iter(tips), parent.commit)
    git = Git(run.repository.root)
    subjects = git.text("rev-list", "--no-walk=unsorted", "--format=%s", *tips).split("\n")[1::2]
    return run.repository.commit(tree, tips, messages.merge_message(run.state, parent, subjects))


def _is_own(run: Run, agent: Agent, commit: str) -> bool:
    """Whether it may be written anew."""
    children, work = (run.state.agents[name] for name in agent.children), run.state.started.submitted
    return commit not in (
        agent.base,
        work and work.head,
        *(one.commit for one in agent.milestones),
        *(child.attempts[-1].commit for child in children if child.attempts),
    )


def _parents(run: Run, agent: Agent, commit: str) -> list[str]:
    """Groundwork that no merged child built on becomes part of the commit after it."""
    git = Git(run.repository.root)
    parents = git.text("rev-parse", f"{commit}^@").split()
    while len(parents) == 1 and _is_own(run, agent, parents[0]):
        if len(above := git.text("rev-parse", f"{parents[0]}^@").split()) != 1:
            break
        parents = above
    return parents


def _mostly_survives(run: Run, agent: Agent, earlier: Attempt) -> bool:
    """Whether most of the lines that an earlier report was about are still in the work."""

    def changed_lines(tree: str) -> set[str]:
        lines = run.repository.diff(agent.base, tree).split("\n")
        return {line for line in lines if line.startswith(("+", "-")) and not line.startswith(("+++", "---"))}

    then, now = earlier.reported.tree, agent.attempts[-1].reported.tree
    if then == now:
        return True
    described = changed_lines(then)
    return 2 * len(described & changed_lines(now)) > len(described)
