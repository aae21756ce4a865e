"""Put what was accepted on the run's branch."""

from collections.abc import Iterator
from contextlib import suppress

from ....sandboxes.git import GitError
from ....sandboxes.git.process import Git
from ....sandboxes.protocol import SandboxError
from ...ledger.agent import Agent
from ...ledger.events import Entry, Gathered, Judged, Noted, RunEnded, RunResumed
from ...ledger.progress import Milestone, is_no_worse
from ...ledger.state import RunState
from ..agent.committing import message_for
from ..agent.milestones import is_harmless, results_at
from ..run import Run


def ending_of(run: Run) -> RunEnded:
    root = run.state.root
    assert root is not None and root.ending is not None
    best = root.milestones[-1].commit if root.milestones else None
    # Another attempt that was cut short may yet do better, and a resume goes on with it.
    is_cut_short = any(one.outcome == "out_of_budget" for one in run.state.contenders)
    outcome = "out_of_budget" if is_cut_short else root.outcome
    ended = RunEnded(tag=root.tag, outcome=outcome, commit=best or root.base)
    if root.ending.verdict.accepted or run.state.is_check:
        ended = ended.model_copy(update={"commit": best or root.attempts[-1].commit})
    elif root.brief.kind != "research":
        ended = _with_salvage(run, root, ended)
    return ended.model_copy(update={"size": run.repository.size(run.state.started.base, ended.commit)})


def stopped(run: Run) -> RunEnded:
    base, commit = run.state.started.base, run.state.tip
    size = run.repository.size(base, commit) if commit != base else None
    return RunEnded(tag="unverified", outcome="paused", commit=commit, stopped=True, size=size)


def _with_salvage(run: Run, root: Agent, ended: RunEnded) -> RunEnded:
    commit, salvaged = _salvage(run, root, ended.commit)
    milestone = None
    if salvaged and root.contract and root.requirements:
        with suppress(SandboxError):
            results = tuple(results_at(run, root, root.contract, commit))
            milestone = Milestone(commit=commit, tree=run.repository.tree_of(commit), results=results)
        if root.milestones and not (milestone and is_no_worse(milestone.results, root.best)):
            return ended
    return ended.model_copy(update={"commit": commit, "salvaged": salvaged, "milestone": milestone})


def _salvage(run: Run, root: Agent, commit: str) -> tuple[str, tuple[str, ...]]:
    """The root's own later work is left out. Each accepted piece goes in if it merges and breaks nothing."""
    repository, salvaged = run.repository, list[str]()
    there_already = Git(repository.root).text("rev-list", f"{root.base}..{commit}").split()
    for agent in _accepted_below(root, run.state):
        work, tree = agent.attempts[-1], repository.tree_of(commit)
        if not work.judged or work.commit in there_already:
            continue
        merged = repository.merge(agent.base, tree, work.reported.tree).tree
        with suppress(SandboxError):
            if merged and merged != tree and is_harmless(run, root, tree, merged):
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


def follow_milestones(run: Run, entry: Entry, state: RunState) -> None:
    """Watches the journal, so that a kill leaves the best state on the branch."""
    match entry.event:
        case Gathered(is_a_milestone=True) | Judged(milestone=str()) | RunResumed() if state.tips[1:]:
            _move(run, state.tip)
        case _:
            pass


def move_branch(run: Run, commit: str) -> list[Noted]:
    if not (problem := _move(run, commit)):
        return []
    run.repository.set_ref(run.stored.ref("result"), commit)
    return [Noted(text=f"{problem}. The result is commit {commit}.")]


def _move(run: Run, commit: str) -> str | None:
    """Returns why not. A branch that the user has moved or checked out is theirs."""
    repository, name = run.repository, f"refs/heads/{run.stored.branch}"
    now = repository.resolve(name)
    if now == commit:
        return None
    if now not in (None, *run.state.tips) or repository.is_checked_out(run.stored.branch):
        return "The branch is in use, so it was left as it is"
    try:
        repository.set_ref(name, commit)
    except GitError as error:
        return f"The branch could not be set ({error})"
    return None
