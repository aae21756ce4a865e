"""See how the requirements stand after a merge, and whether the run's branch may move there."""

from collections.abc import Sequence
from dataclasses import replace

from ....agents.briefs import Report
from ....verifiers.case import Case
from ....verifiers.contract.statuses import check
from ....verifiers.contract.trying import side_by_side
from ....verifiers.exam.examine import examine, grade_work, handed_in
from ....verifiers.exam.overruled import overrule
from ....verifiers.records.requirements import Contract, shown_ids
from ...ledger.agent import Agent
from ...ledger.events import Reported
from ...ledger.progress import Results, as_they_stand, is_a_milestone
from ..evidence.fresh_runs import RecordingRunner
from ..run import Run
from .judging import case_of, overruled_under
from .leaks import leak_in


def results_after_a_merge(run: Run, parent: Agent, merged: Sequence[Agent], commit: str) -> Results:
    """A requirement that no one has worked on is not tried."""
    if not parent.contract or not merged:
        return ()
    held = parent.requirements
    # A child's audit saw a part of the work, so it may give a missing check, but replaces none above it.
    missing = {name for name, requirement in held.items() if not requirement.command}
    given = [
        one for child in merged for one in child.standing if one.repair and one.requirement.id in missing
    ]
    contract = parent.contract.with_repairs(given)
    is_accounted_for = all(child.requirements for child in merged) and parent.tree == parent.results_tree
    if is_accounted_for:
        worked_on = {name for child in parent.children for name in run.state.agents[child].brief.requirements}
        guards = {name for name, requirement in held.items() if requirement.guard}
        contract = contract.part(worked_on | guards | shown_ids((*parent.standing, *parent.best)))
    return results_at(run, parent, contract, commit)


def results_at(run: Run, agent: Agent, contract: Contract, commit: str) -> Results:
    case, runner = _case_at(run, agent, commit), RecordingRunner(run, agent.id)
    work = handed_in(case, run.repository)
    return side_by_side(
        lambda one: check(one, case, work, runner, accuses=False).result, contract.requirements
    )


def merge_is_a_milestone(run: Run, parent: Agent, results: Results, commit: str) -> bool:
    """The children's work passed their exams, and need only merge well. The root's own faces the root's."""
    if parent.parent or not parent.contract:
        return False
    contract = parent.contract.with_repairs(results)
    now, best = (as_they_stand(contract, each, parent.given_up) for each in (results, parent.best))
    if not is_a_milestone(now, best):
        return False
    case = _case_at(run, parent, commit)
    if parent.tree == (parent.milestones[-1].tree if parent.milestones else case.base):
        return is_harmless(run, parent, parent.tree, case.tree)
    runner = RecordingRunner(run, parent.id)
    return overrule(examine(replace(case, leak=leak_in(run, case.base, case.tree)), runner), runner).is_sound


def is_harmless(run: Run, root: Agent, before: str, after: str) -> bool:
    brief = root.brief.model_copy(update={"kind": "preserve", "checks": (), "inherited": root.brief.checks})
    overruled = overruled_under(root, run.state)
    case = Case(
        agent=root.id, brief=brief, report=Report(summary=""), base=before, tree=after, overruled=overruled
    )
    runner = RecordingRunner(run, root.id)
    return overrule(grade_work(case, runner), runner).is_sound


def _case_at(run: Run, agent: Agent, commit: str) -> Case:
    tree, base = run.repository.tree_of(commit), run.repository.tree_of(agent.base)
    reported = Reported(agent=agent.id, report=Report(summary=""), commit=commit, tree=tree)
    with run.journal.lock:
        return case_of(agent, reported, base, run.state)
