"""Run the auditor's demands. One that is itself at fault accuses no one."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from ...sandboxes.receipts import Receipt
from ..auditor.answer import Audit
from ..case import Case, FreshRunner, run_once
from ..claims.extract import words_of
from ..exam.checks.grading import red_in, varying
from ..exam.experiments.proof import proof_by_demand
from ..exam.outcome import Exam
from ..failures.broken import names, why_it_is_unfair
from ..failures.on_purpose import is_meant, may_be_meant
from ..records.verdicts import Demand, DemandRun, Tried

RUNS_ON_THE_BASE = 2


@dataclass(frozen=True)
class Trial:
    demand: Demand
    now: Receipt
    base: tuple[Receipt, ...] = ()
    """Made only if it failed."""
    fails_on_purpose: bool = False


def try_standing(case: Case, runner: FreshRunner) -> list[DemandRun]:
    demands = {demand.command: demand for demand in (*case.demands, *case.carried_demands)}
    return [_try(demand, case, runner) for demand in demands.values()]


def try_new(audit: Audit, known: Collection[str], case: Case, runner: FreshRunner) -> list[DemandRun]:
    """`known` are the commands that code runs already."""
    reasons = {one.command: one.why for one in audit.demands if one.command not in (*known, *case.struck)}
    demands = [Demand(id=runner.new_id("d"), why=why, command=command) for command, why in reasons.items()]
    return [_try(demand, case, runner) for demand in demands]


def without_the_disputed(standing: Sequence[DemandRun], case: Case, audit: Audit) -> list[DemandRun]:
    return [_withdrawn(one, _why_withdrawn(one.tried.demand, case, audit)) for one in standing]


def without_the_mistaken(new: Sequence[DemandRun], second: Audit) -> list[DemandRun]:
    """Those that the auditor took back when it saw them run. One that it gives again stands."""
    again = {demand.command for demand in second.demands}
    gone = [
        one for one in new if one.tried.demand.id in second.withdraw and one.tried.demand.command not in again
    ]
    return [
        _withdrawn(one, "The auditor saw it run, and withdrew it." if one in gone else None) for one in new
    ]


def with_proof_by_demand(exam: Exam, demands: Sequence[DemandRun], runner: FreshRunner) -> Exam:
    """A demand can show accepted work done. It cannot get work accepted."""
    if exam.accepted and not exam.proofs and exam.case.brief.kind == "change":
        for item, _ in demands:
            if item.status == "held" and item.receipt and item.demand.source == "auditor":
                proof = proof_by_demand(item.demand.command, item.receipt, exam.case, exam.work, runner)
                if proof:
                    return replace(exam, proofs=(proof,))
    return exam


def _withdrawn(one: DemandRun, why: str | None) -> DemandRun:
    return DemandRun(one.tried.model_copy(update={"status": "withdrawn", "reason": why})) if why else one


def _try(demand: Demand, case: Case, runner: FreshRunner) -> DemandRun:
    trial = gather(demand, case, runner)
    return DemandRun(decide(trial, case), trial.now)


def gather(demand: Demand, case: Case, runner: FreshRunner) -> Trial:
    now = run_once(runner, case.tree, demand.command, "demand")
    if now.passed:
        return Trial(demand, now)
    if may_be_meant(now) and is_meant(now, run_once(runner, case.base, demand.command, "demand"), runner):
        return Trial(demand, now, fails_on_purpose=True)
    return Trial(demand, now, runner.runs(case.base, demand.command, "demand", RUNS_ON_THE_BASE))


def decide(trial: Trial, case: Case) -> Tried:
    if trial.now.passed or trial.fails_on_purpose:
        return Tried(demand=trial.demand, status="held", receipt=trial.now.id)
    # One that came up with a child's work was already found fair, by the words of that child's task.
    fault = None if trial.demand in case.carried_demands else _its_own_fault(trial, case)
    status = "dropped" if fault else "failed"
    return Tried(demand=trial.demand, status=status, reason=fault or "", receipt=trial.now.id)


def _its_own_fault(trial: Trial, case: Case) -> str | None:
    now, base = trial.now, trial.base[0]
    red = red_in(now)
    if red and red <= varying(trial.base):
        return "it is flaky on the base"
    if base.passed:
        return None  # It ran before the change, so the change is what broke it.
    if now.ending != "exited" and base.ending != "exited":
        return "it does not finish"
    if unfair := why_it_is_unfair(now, case.brief.task):
        return unfair
    if now.exit_code == 0 and not now.tests and now.flags[0].kind != "masked_failure":
        return "its result is doubtful"
    return None


def _why_withdrawn(demand: Demand, case: Case, audit: Audit) -> str | None:
    if demand.id not in audit.withdraw:
        return None
    if any(names(text, demand.id) for text in words_of(case.report)):
        return "The agent disputed it, and the auditor withdrew it."
    return "The auditor found that later words overrule it." if demand in case.earlier_demands else None
