"""Run the roots side by side. If there are several, hold each to the others' checks, and keep the best."""

import threading
from concurrent.futures import FIRST_EXCEPTION, wait
from dataclasses import replace
from functools import partial

from ....sandboxes.background import in_background
from ....sandboxes.protocol import SandboxError
from ....verifiers.added_checks.other_attempts import added_by, against, new_to
from ....verifiers.records.requirements import shown_ids
from ....verifiers.records.verdicts import AddedChecks, Verdict
from ...ledger.agent import Agent
from ...ledger.events import Chosen, Compared, Standing
from ..agent.answers import is_called_back, read_answers
from ..agent.graph import run_agent
from ..agent.judging import case_of
from ..evidence.fresh_runs import RecordingRunner
from ..policies.choosing import best
from ..run import Run


def run_attempts(run: Run) -> None:
    roots = run.state.contenders
    if len(roots) == 1:
        return _run_root(run, roots[0])
    # Each has its own slots and its own reason to wind down, so that none holds up another.
    apart = {root.id: replace(run) for root in roots}
    for own in apart.values():
        own.slots = threading.Semaphore(max(run.settings.parallel // len(roots), 1))
    while due := [root for root in roots if not root.ending or is_called_back(run, root)]:
        working = [in_background(partial(_run_root, apart[root.id], root)) for root in due]
        for finished in wait(working, return_when=FIRST_EXCEPTION).done:
            finished.result()
    while compared := next(filter(None, (_due(run, root) for root in roots)), None):
        run.journal.record(compared)
        run_agent(apart[compared.agent], compared.agent)
    standings = tuple(_standing(run, root) for root in roots)
    return run.journal.record(Chosen(agent=best(standings).agent, standings=standings))


def _run_root(run: Run, root: Agent) -> None:
    if is_called_back(run, root):
        read_answers(run, root)
    if not root.ending:
        run_agent(run, root.id)


def _due(run: Run, root: Agent) -> Compared | None:
    """One that a comparison left unverified gets no other, so that two audits cannot argue for ever."""
    last, verdict = root.attempts[-1], root.verdicts[-1]
    if last.reported.report.by_code or (last.compared and root.tag != "verified"):
        return None
    checks = _unanswered(run, root, verdict)
    missed_the_contract = root.requirements and not verdict.requirements
    is_due = checks.demands or checks.repairs or (missed_the_contract and not last.compared)
    return Compared(agent=root.id, checks=checks) if is_due else None


def _unanswered(run: Run, root: Agent, verdict: Verdict) -> AddedChecks:
    """The others' checks that disagree with its verdict, and that its auditor has not seen."""
    reported = root.attempts[-1].reported.model_copy(update={"tree": verdict.tree})
    others = [
        added_by((one.judged.verdict, bool(one.compared)) for one in other.attempts if one.judged)
        for other in run.state.roots
        if other is not root
    ]
    heard = [
        one.compared.checks
        for one in root.attempts
        if one.compared and one.judged and one.judged.verdict.auditor and one.reported.tree == reported.tree
    ]
    checks = new_to(verdict, others if verdict.accepted else (), heard)
    case = case_of(root, reported, run.repository.tree_of(root.base), run.state)
    try:
        return against(verdict, checks, case, RecordingRunner(run, root.id))
    except SandboxError:
        return checks


def _at_its_best(root: Agent) -> Verdict:
    """The verdict on what it would put on the branch, which may be older than its last report."""
    last = root.verdicts[-1]
    if not root.milestones or ((tree := root.milestones[-1].tree) == last.tree and last.accepted):
        return last
    demands = next((one.demands for one in reversed(root.verdicts) if one.tree == tree), ())
    return Verdict(
        tag="unverified",
        base=last.base,
        tree=tree,
        accepted=True,
        requirements=tuple(root.best),
        demands=demands,
    )


def _standing(run: Run, root: Agent) -> Standing:
    """A check of the others' that no auditor could weigh counts against it."""
    verdict = _at_its_best(root)
    unanswered = _unanswered(run, root, verdict)
    shown = shown_ids(verdict.requirements) & root.requirements.keys()
    return Standing(
        agent=root.id,
        tag=root.tag,
        outcome=root.outcome,
        accepted=verdict.accepted,
        requirements=len(root.requirements),
        shown=len(shown - {one.id for one in unanswered.repairs}),
        failed_demands=sum(one.status == "failed" for one in verdict.demands) + len(unanswered.demands),
        size=run.repository.size(root.base, verdict.tree),
    )
