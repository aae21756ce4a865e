"""A runner and an auditor for a check that belongs to no run. Their receipts live only in memory."""

import math
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from ....agents.models.gateway import Gateway
from ....agents.models.records import CallPurpose, Message, Model, Reply, Tool
from ....sandboxes.git import Repository
from ....sandboxes.protocol import Backend, Sandbox, SandboxError
from ....sandboxes.receipts import Execution, Purpose, Receipt
from ...config.settings import Settings
from ...ledger.masking import scrubber_before_a_run
from .fresh_runs import check_conditions, looked_up, run_afresh


class UnrecordedRunner:
    def __init__(
        self,
        repository: Repository,
        backend: Backend,
        settings: Settings,
        agent: str,
        after: Sequence[Receipt] = (),
    ) -> None:
        """Its receipts are numbered on from those in `after`."""
        self.repository, self.backend, self.settings, self._agent = repository, backend, settings, agent
        self._made: defaultdict[tuple[str, str, bool], list[Receipt]] = defaultdict(list)
        self._turns: defaultdict[tuple[str, str, bool], threading.Lock] = defaultdict(threading.Lock)
        self._numbers = Counter(r=int(after[-1].id[1:]) if after else 0)
        self._lock = threading.Lock()

    def runs(
        self, tree: str, command: str, purpose: Purpose, at_least: int = 1, within: float = math.inf
    ) -> tuple[Receipt, ...]:
        key = (tree, command, purpose == "hidden")
        with self._lock:
            made, turn = self._made[key], self._turns[key]
        with turn:
            while len(made) < at_least:
                execution = run_afresh(self.backend, self.settings, tree, command, purpose, within)
                if execution.ending == "sandbox_lost":
                    raise SandboxError("the command took its sandbox down each time; is --memory-mb too low?")
                made.append(self.receipt_for(execution, purpose))
            return tuple(made)

    def look_up(self, tree: str, request: str, answer: str, holds: bool) -> Receipt:
        return self.receipt_for(looked_up(tree, request, answer, holds), "lookup")

    def new_id(self, prefix: str) -> str:
        with self._lock:
            self._numbers[prefix] += 1
            return f"{prefix}{self._numbers[prefix]}"

    def receipt_for(self, execution: Execution, purpose: Purpose) -> Receipt:
        return Receipt(**dict(execution), id=self.new_id("r"), agent=self._agent, purpose=purpose)


class UnrecordedAuditor:
    def __init__(
        self,
        gateway: Gateway,
        models: Sequence[Model],
        runner: UnrecordedRunner,
        tree: str,
        say: Callable[[str], None],
    ) -> None:
        self._gateway, self._models, self._runner, self._tree, self._say = gateway, models, runner, tree, say
        self._sandbox: Sandbox | None = None
        self._mask = scrubber_before_a_run(runner.settings)
        self.context_tokens, self.steps = gateway.context_tokens(models[0]), runner.settings.audit_steps
        self.conditions = check_conditions(runner.settings)

    def ask(self, messages: Sequence[Message], tools: Sequence[Tool], purpose: CallPurpose) -> Reply:
        """Another agent worked on the host, so its output may hold the user's secrets."""
        masked = [
            each if each["role"] == "assistant" else each | {"content": self._mask(each["content"])}
            for each in messages
        ]
        return self._gateway.ask(self._models, masked, tools, purpose=purpose, on_wait=self._say)

    def look(self, command: str, timeout: float) -> Receipt:
        runner = self._runner
        self._sandbox = self._sandbox or runner.backend.open(self._tree)
        seconds = runner.settings.timeout_for(timeout)
        return runner.receipt_for(self._sandbox.run(command, seconds), "audit")

    def close(self) -> None:
        if self._sandbox:
            self._sandbox.close()
