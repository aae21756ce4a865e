"""Find what is wrong with a plan's file, while its editor is still there to mend it."""

from collections.abc import Iterator

from ....agents.models.makers import makers_of
from ....agents.models.records import Model
from ....agents.quoting import one_line, some
from ....sandboxes.git import Repository
from ....sandboxes.refusal import Refusal
from ....verifiers.contract.given import tried_again
from ....verifiers.records.requirements import Flaw
from ...config.plans import Plan
from ...config.settings import Settings
from ...ledger.events import Noted
from ..evidence.fresh_runs import RecordingRunner
from ..run import Run
from .driver import ROOT

CURES: dict[Flaw, str] = {
    "passes_on_base": "passes with no work done; make it fail, or add `guard = true` if this is to stay so",
    "fails_on_base": "is a guard, but fails now; mend it, or remove `guard = true`",
    "broken": "breaks before it tests anything; mend it",
}


def check_plan(plan: Plan, settings: Settings, repository: Repository, base: str) -> None:
    if not plan.path:
        return
    if settings.no_contract or settings.kind == "research":
        raise Refusal(
            "this job has no contract, so it cannot use a plan; drop --no-contract or --kind research"
        )
    file, written_for = plan.path.resolve(), repository.resolve(plan.base)
    is_inside = file.is_relative_to(repository.root)
    if (
        is_inside and repository.ever_held(base, file.relative_to(repository.root).as_posix(), written_for)
    ) or (plan.id and repository.ever_said(base, plan.id, written_for)):
        raise Refusal(
            f"{plan.path.name} or a copy of it was committed, and agents read the history, checks and all; "
            "take it out of those commits, as `git rm --cached FILE && git commit --amend` does for the last"
        )


def try_plan(run: Run, plan: Plan) -> None:
    """The runs are in the ledger, so the contract makes none of them again."""
    if not plan.path:
        return
    base = run.repository.tree_of(run.state.started.base)
    tried = tried_again(plan.contract, plan.task, base, RecordingRunner(run, ROOT)).requirements
    faulty = [one for one in tried if one.flawed_command]
    yours = [one for one in faulty if one.author == "user"]
    for one in yours[:1]:
        assert one.flaw and one.base_receipt
        output = run.state.receipts[one.base_receipt].output.strip()[-200:]
        others = some([f'"{one_line(other.text, 40)}"' for other in yours[1:]], 3)
        raise Refusal(
            f'your check of "{one_line(one.text, 80)}" in {plan.path.name} {CURES[one.flaw]}'
            + (f" (it ends: {one_line(output)})" if output and one.flaw != "passes_on_base" else "")
            + (f"; look also at {others}" if others else "")
        )
    for note in _notes(run, plan, [one.id for one in faulty]):
        run.journal.record(Noted(text=note))


def _notes(run: Run, plan: Plan, faulty: list[str]) -> Iterator[str]:
    if plan.base and plan.base != run.repository.head():
        yield f"The base has moved since the plan's, {plan.base[:10]}. Its checks were tried on the new one."
    if faulty:
        yield f"These checks do not run on the base as they must, and await the audit: {some(faulty, 20)}."
    writers = makers_of(Model(name=plan.contract.auditor)) if plan.contract.auditor else ()
    if any(not makers_of(worker).isdisjoint(writers) for worker in run.settings.workers):
        yield f"The plan's checks are by {plan.contract.auditor}, of the same maker as an agent's model."
