"""Who answers each of a cell's model calls: a script, a recording, or the model itself."""

import json
import re
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...agents.models.budget import Left
from ...agents.models.gateway import Gateway, Listener
from ...agents.models.records import (
    CallPurpose,
    Message,
    Model,
    ModelFailure,
    OutOfBudget,
    Price,
    Reply,
    Stopped,
    Tool,
    Usage,
)
from ...sandboxes.git import Repository
from .allowance import Allowance
from .experiment import Experiment, SimulatedAuditor, SimulatedWorker
from .outline import LiveJob, Outline
from .playback import Playback
from .results import Cell
from .simulated import auditor, contract, manager, workers
from .simulated.script_input import ScriptInput
from .tree import Tree

OUT_OF_STEPS = "It used all the steps that the experiment allows for one job."
ID = re.compile(r"(?<![\w-])[acdr]\d{1,6}\b")
FREE = Price(input=0, output=0)


@dataclass(frozen=True)
class Responders:
    experiment: Experiment
    cell: Cell
    tree: Tree
    repository: Repository
    outline: Outline
    allowance: Allowance
    playback: Playback | None

    def script_of(self, model: Model, purpose: CallPurpose) -> Callable[[ScriptInput], Message] | None:
        if model == manager.MANAGER:
            return manager.manage
        players = (
            [self.experiment.auditors[self.cell.auditor]]
            if purpose != "work"
            else self.experiment.ladder(self.cell)
        )
        match next(player.script for player in players if player.model.name == model.name):
            case SimulatedWorker() as worker:
                return lambda given: workers.work(worker, given)
            case SimulatedAuditor() as script if purpose == "contract":
                return lambda given: contract.write_contract(script, given)
            case SimulatedAuditor() as script:
                return lambda given: auditor.audit(script, given)
            case None:
                return None


class CellGateway(Gateway):
    """A spent budget stops a cell as a kill would, so that no result shows where the money ran out."""

    def __init__(self, responders: Responders, stop: threading.Event) -> None:
        super().__init__(responders.allowance.budget, stop)
        responders.allowance.enrol(stop)
        self._responders = responders
        self._called = [] if responders.playback else responders.experiment.real_models

    @property
    def left(self) -> Left:
        return Left()

    def context_tokens(self, model: Model) -> int | None:
        return super().context_tokens(model) if model in self._called else None

    def ask(
        self,
        models: Sequence[Model],
        messages: Sequence[Message],
        tools: Sequence[Tool] = (),
        *,
        purpose: CallPurpose = "work",
        on_wait: Callable[[str], None] = lambda _: None,
        listener: Listener = Listener(),  # noqa: B008
    ) -> Reply:
        responders, model = self._responders, models[0]
        if responders.allowance.stopped:
            raise Stopped
        job, audit = responders.outline.job_of(listener.agent), purpose != "work"
        if (
            not audit
            and responders.tree.is_leaf(job.seat)
            and _steps(job) >= responders.experiment.rules.steps
        ):
            raise ModelFailure(OUT_OF_STEPS)
        try:
            if script := responders.script_of(model, purpose):
                written = responders.outline.contract
                message = script(
                    ScriptInput(responders.cell, responders.tree, job, responders.repository, written)
                )
                return Reply(model=model.name, message=message, usage=self._charge(messages, message, audit))
            if responders.playback and purpose == "contract":
                return responders.playback.contract_reply(job, model.name)
            if responders.playback:
                return responders.playback.reply(job, model.name, purpose)
            return super().ask(models, messages, tools, purpose=purpose, on_wait=on_wait, listener=listener)
        except OutOfBudget as cap:
            responders.allowance.stop(str(cap))
            raise Stopped from cap

    def _charge(self, read: Sequence[Message], written: Message, audit: bool) -> Usage:
        usage = Usage(input_tokens=_tokens(read), output_tokens=_tokens([written]))
        hold = self.budget.hold(usage.input_tokens, usage.output_tokens, FREE, audit=audit, stop=self._stop)
        self.budget.settle(hold, usage, answered=True)
        return usage


def _tokens(messages: Sequence[Message]) -> int:
    """One for four characters, ids left out. A finer count would vary from one run to the next."""
    return len(ID.sub("", json.dumps(messages))) // 4


def _steps(job: LiveJob) -> int:
    return sum(len(take.worker) for take in job.takes)
