"""The auditor's model and its throwaway sandbox. What a killed run had finished is played back."""

from collections.abc import Collection, Sequence

from ....agents.models.records import CallPurpose, Message, ModelFailure, Reply, Tool
from ....sandboxes.protocol import Sandbox
from ....sandboxes.receipts import Receipt
from ....verifiers.auditor.conversation import CheckConditions
from ...ledger.events import Ran, Replied
from .. import model_choice
from ..run import Run
from .fresh_runs import check_conditions


class RecordingAuditor:
    def __init__(
        self, run: Run, agent_id: str, tree: str, worked: Collection[str], *, for_contract: bool = False
    ) -> None:
        so_far = run.state.agents[agent_id].consultation(for_contract)
        self._run, self._agent, self._tree = run, agent_id, tree
        if len(run.state.roots) > 1 and not run.state.agents[agent_id].parent:
            # The contract and the checks that a root's audit adds are held against every attempt.
            worked = {*worked, *model_choice.of_the_attempts(run.settings)}
        self._models = model_choice.auditors(worked, run.settings)
        self._for_contract = for_contract
        self._replies, self._receipts = list(so_far.replies), list(so_far.receipts)
        self._sandbox: Sandbox | None = None
        self._asked: Sequence[Message] = ()

    @property
    def context_tokens(self) -> int | None:
        return self._run.gateway.context_tokens(self._models[0]) if self._models else None

    @property
    def steps(self) -> int:
        return self._run.settings.audit_steps

    @property
    def conditions(self) -> CheckConditions:
        return check_conditions(self._run.settings)

    def ask(self, messages: Sequence[Message], tools: Sequence[Tool], purpose: CallPurpose) -> Reply:
        if self._replies:
            return self._replies.pop(0)
        if not self._models:
            raise ModelFailure("no auditor differs in maker from all the models that did the work")
        reply = self._run.reply_to(self._agent, self._models, messages, tools, purpose=purpose)
        self._run.journal.record(
            Replied(agent=self._agent, role="auditor", reply=reply, for_contract=self._for_contract)
        )
        self._asked = [*messages, reply.message]
        return reply

    def look(self, command: str, timeout: float) -> Receipt:
        if self._receipts:
            return self._receipts.pop(0)
        run = self._run
        sandbox = self._sandbox = self._sandbox or run.patiently(lambda: run.backend.open(self._tree))
        execution = sandbox.run(command, run.settings.timeout_for(timeout))
        receipt = Receipt(**dict(execution), id=run.journal.new_id("r"), agent=self._agent, purpose="audit")
        run.journal.record(Ran(receipt=receipt, for_contract=self._for_contract))
        return receipt

    def close(self) -> None:
        self._run.gateway.end(self._asked)
        if self._sandbox:
            self._sandbox.close()
