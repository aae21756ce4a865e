"""Put what was accepted on the run's branch."""

from collections.abc import Iterator

from ....agents.briefs import Report
from ....sandboxes.git import GitError
from ....sandboxes.protocol import SandboxError
from ....verifiers.case import Case
from ....verifiers.exam.examine import grade_work
from ....verifiers.exam.overruled import overrule
from ...ledger.agent import Agent
from ...ledger.events import Noted, RunEnded
from ...ledger.state import RunState
from ..agent.committing import message_for
from ..agent.judging import overruled_under
from ..evidence.fresh_runs import RecordingRunner
from ..run import Run


def ending_of(run: Run) -> RunEnded:
    root = run.state.root
    assert root is not None and root.ending is not None
    commit, salvaged = root.base, ()
    if root.ending.verdict.accepted:
        commit = root.attempts[-1].commit
    elif root.brief.kind != "research":
        commit, salvaged = _salvage(run, root)
    size = run.repository.size(run.state.started.base, commit)
    # Another attempt that was cut short may yet do better, and a resume goes on with it.
    cut_short = (one.outcome for one in run.state.contenders if one.outcome == "out_of_budget")
    outcome = next(cut_short, root.outcome)
    return RunEnded(tag=root.tag, outcome=outcome, commit=commit, salvaged=salvaged, size=size)


def _salvage(run: Run, root: Agent) -> tuple[str, tuple[str, ...]]:
    """The root's own work is left out. Each accepted piece goes in if it merges and breaks nothing."""
    repository = run.repository
    commit, salvaged = root.base, list[str]()
    for agent in _accepted_below(root, run.state):
        work, tree = agent.attempts[-1], repository.tree_of(commit)
        merged = repository.merge(agent.base, tree, work.reported.tree).tree
        if work.judged and merged and merged != tree and _is_harmless(run, root, tree, merged):
            message = message_for(run, agent, work.judged)
            commit = work.commit if commit == agent.base else repository.commit(merged, [commit], message)
            salvaged.append(agent.id)
    return commit, tuple(salvaged)


def _accepted_below(agent: Agent, state: RunState) -> Iterator[Agent]:
    """Those of earlier turns are in the base already, or were left out of it on purpose."""
    for child in (state.agents[name] for name in agent.children[agent.job.children_before :]):
        if child.ending and child.ending.verdict.accepted:
            yield child
        elif child.brief.kind != "research":
            yield from _accepted_below(child, state)


def _is_harmless(run: Run, root: Agent, before: str, after: str) -> bool:
    brief = root.brief.model_copy(update={"kind": "preserve", "checks": (), "inherited": root.brief.checks})
    overruled = overruled_under(root, run.state)
    case = Case(
        agent=root.id, brief=brief, report=Report(summary=""), base=before, tree=after, overruled=overruled
    )
    runner = RecordingRunner(run, root.id)
    try:
        return overrule(grade_work(case, runner), runner).is_sound
    except SandboxError:
        return False


def move_branch(run: Run, commit: str, last_commit: str | None) -> list[Noted]:
    """A branch that the user has moved or checked out since the run was resumed is theirs."""
    repository, name = run.repository, f"refs/heads/{run.stored.branch}"
    now = repository.resolve(name)
    problem = "The branch is in use, so it was left as it is"
    if now == last_commit and (now == commit or not repository.is_checked_out(run.stored.branch)):
        try:
            repository.set_ref(name, commit)
        except GitError as error:
            problem = f"The branch could not be set ({error})"
        else:
            return []
    repository.set_ref(run.stored.ref("result"), commit)
    return [Noted(text=f"{problem}. The result is commit {commit}.")]
