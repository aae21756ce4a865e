"""The `contract` node: have the user's words turned into requirements, and tell the root of them."""

from contextlib import closing

from ....agents import prompts
from ....verifiers.auditor.answer import Unreadable
from ....verifiers.auditor.conversation import AuditFailed
from ....verifiers.contract.added import with_added
from ....verifiers.contract.given import tried_again
from ....verifiers.contract.review import Review, amended
from ....verifiers.contract.writing import write_part
from ....verifiers.records.requirements import Contract
from ...ledger.agent import Agent
from ...ledger.events import ContractWritten
from ..evidence.auditor import RecordingAuditor
from ..evidence.fresh_runs import RecordingRunner
from ..run import ENDS_THE_RUN, Run


def settle_contract(run: Run, agent: Agent) -> None:
    """A failure holds up no work. It is tried again when the agent reports, and by a resume."""
    while agent.awaits_contract and _go_on(run, agent):
        pass


def _go_on(run: Run, agent: Agent) -> bool:
    """Take one step, and record it. False if it failed."""
    assert agent.contract
    base, worked = run.repository.tree_of(agent.base), agent.models_used or {agent.model}
    with closing(RecordingAuditor(run, agent.id, base, worked, for_contract=True)) as auditor:
        try:
            contract = _next(run, agent, agent.contract, base, auditor)
        except ENDS_THE_RUN:
            raise
        except AuditFailed as failure:
            failed = agent.contract.model_copy(update={"failure": str(failure)})
            _record(run, agent, failed, interrupted=not isinstance(failure.__cause__, Unreadable))
        except Exception as bug:
            _record(run, agent, agent.contract.model_copy(update={"failure": repr(bug)}))
        else:
            _record(run, agent, contract)
            return True
    return False


def _next(run: Run, agent: Agent, contract: Contract, base: str, auditor: RecordingAuditor) -> Contract:
    started, runner = run.state.started, RecordingRunner(run, agent.id)
    if started.contract and not contract.auditor:
        added_since = tuple(words for words in contract.pending if words != started.task)
        given = tried_again(started.contract, started.task, base, runner)
        pending = (*started.contract.pending, *added_since)
        return given.model_copy(update={"pending": pending, "written": started.contract.written})
    return write_part(contract, agent.brief, base, auditor, runner)


def review_contract(run: Run, agent: Agent, review: Review) -> None:
    if agent.awaits_contract:
        settle_contract(run, agent)
    base, runner = run.repository.tree_of(agent.base), RecordingRunner(run, agent.id)
    while agent.contract and (change := review(agent.contract)):
        _record(run, agent, amended(agent.contract, change, agent.brief.task, base, runner))


def _record(run: Run, agent: Agent, contract: Contract, *, interrupted: bool = False) -> None:
    if not contract.pending:
        contract = with_added(contract, run.state.to_add, run.repository.tree_of(agent.base))
    message = prompts.requirements(
        {requirement.id: requirement.text for requirement in contract.requirements},
        [dropped.text for dropped in contract.dropped if dropped.why == "struck"],
    )
    if contract.pending and not contract.failure:
        message = agent.contract_told  # More parts follow at once.
    run.journal.record(
        ContractWritten(agent=agent.id, contract=contract, message=message, interrupted=interrupted)
    )
