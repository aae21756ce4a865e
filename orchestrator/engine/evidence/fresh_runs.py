"""Fresh runs for the boundary. Each is made once, in a sandbox of its own, and goes in the ledger."""

import math
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime

from ....sandboxes.git import Repository
from ....sandboxes.protocol import Backend, SandboxError
from ....sandboxes.receipts import Execution, Purpose, Receipt
from ....verifiers.auditor.conversation import CheckConditions
from ...config.settings import Settings
from ...ledger.events import Ran
from ..run import Run

TRIES_WHEN_A_SANDBOX_DIES = 3


@dataclass(frozen=True)
class RecordingRunner:
    run: Run
    agent: str

    @property
    def repository(self) -> Repository:
        return self.run.repository

    def runs(
        self, tree: str, command: str, purpose: Purpose, at_least: int = 1, within: float = math.inf
    ) -> tuple[Receipt, ...]:
        run = self.run
        key = run.state.fresh_key(tree, command, hidden=purpose == "hidden")
        with run.journal.lock:
            made, turn = run.state.fresh_runs.setdefault(key, {}), run.locks[key]
        with turn:
            for attempt in range(at_least):
                if attempt not in made:
                    execution = run.patiently(
                        lambda: run_afresh(run.backend, run.settings, tree, command, purpose, within)
                    )
                    receipt = Receipt(
                        **dict(execution), id=self.new_id("r"), agent=self.agent, purpose=purpose
                    )
                    run.journal.record(Ran(receipt=receipt, attempt=attempt))
                    if attempt not in made:
                        raise SandboxError(
                            "the command took its sandbox down each time; is --memory-mb too low?"
                        )
            return tuple(made[attempt] for attempt in sorted(made))

    def look_up(self, tree: str, request: str, answer: str, holds: bool) -> Receipt:
        execution = looked_up(tree, request, answer, holds)
        receipt = Receipt(**dict(execution), id=self.new_id("r"), agent=self.agent, purpose="lookup")
        self.run.journal.record(Ran(receipt=receipt))
        return receipt

    def new_id(self, prefix: str) -> str:
        return self.run.journal.new_id(prefix)


def looked_up(tree: str, request: str, answer: str, holds: bool) -> Execution:
    return Execution(
        command=request,
        exit_code=0 if holds else 1,
        output=answer,
        tree_before=tree,
        tree_after=tree,
        started_at=datetime.now(UTC),
        seconds=0,
    )


def check_conditions(settings: Settings) -> CheckConditions:
    return CheckConditions(settings.command_timeout, settings.network, settings.services)


def run_afresh(
    backend: Backend, settings: Settings, tree: str, command: str, purpose: Purpose, within: float = math.inf
) -> Execution:
    timeout = settings.exam_timeout if purpose in ("exam", "hidden") else settings.command_timeout
    tries = TRIES_WHEN_A_SANDBOX_DIES
    while True:
        with closing(backend.open(tree)) as sandbox:
            execution = sandbox.run(command, min(timeout, within))
        tries -= 1
        if execution.ending != "sandbox_lost" or not tries:
            return execution
