"""What the agents of one run share."""

import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from ...agents.briefs import Outcome, Report
from ...agents.conditions import Conditions
from ...agents.models.gateway import Gateway, Listener
from ...agents.models.records import CallPurpose, Message, Model, Reply, Stopped, Tool, Usage
from ...sandboxes.backends import Environment
from ...sandboxes.git import DiskFull, GitError, Repository
from ...sandboxes.protocol import Backend, SandboxError
from ...verifiers import boundary
from ...verifiers.auditor.conversation import Auditor
from ...verifiers.case import Case, FreshRunner
from ...verifiers.lessons import Lesson
from ...verifiers.records.verdicts import Verdict
from ...verifiers.wording import tagged_report
from ..config.settings import Settings
from ..ledger.events import Asked, Noted, Replied
from ..ledger.file import LedgerError
from ..ledger.journal import Journal
from ..ledger.runs import StoredRun
from ..ledger.state import RunState
from .policies.stalling import Policy

Value = TypeVar("Value")

ENDS_THE_RUN = (Stopped, LedgerError, DiskFull, GitError)
"""Any other error ends one agent, or fails one check."""

PAUSES_BETWEEN_TRIES = (0.5, 2, 5, 10, 20, 30)
"""Seconds. Together they outlast a restart of Docker."""


@dataclass(frozen=True)
class Edge:
    """What happens to a report on its way up. Only the lab's controls and policies differ from these."""

    check: Callable[[Case, FreshRunner, Auditor], Verdict] = boundary.check
    policy: Policy | None = None
    """In place of the one that the settings name."""
    relay: Callable[[str, str, Outcome, Verdict, str, Report], str] = tagged_report
    """Writes what the parent reads."""


@dataclass
class Run:
    stored: StoredRun
    journal: Journal
    environment: Environment
    backend: Backend
    gateway: Gateway
    stop: threading.Event
    edge: Edge = field(default_factory=Edge)
    lessons: Sequence[Lesson] = ()
    """The live ones, which go into every brief."""
    winding_down: tuple[Outcome, str] | None = None
    """Why every agent is to stop at its next turn, have its work so far examined, and wait for a resume."""
    slots: threading.Semaphore = field(init=False)
    locks: defaultdict[object, threading.Lock] = field(default_factory=lambda: defaultdict(threading.Lock))
    """One for each fresh run, so that two agents who want the same one make it once."""
    contracting: threading.Lock = field(default_factory=threading.Lock)

    def __post_init__(self) -> None:
        self.slots = threading.Semaphore(self.settings.parallel)

    @property
    def state(self) -> RunState:
        return self.journal.state

    @property
    def settings(self) -> Settings:
        return self.state.settings

    @property
    def repository(self) -> Repository:
        return self.stored.repository

    def conditions(self, output_shown: int) -> Conditions:
        settings = self.settings
        return Conditions(
            network=settings.network,
            has_setup=self.environment.setup is not None,
            usual_timeout=settings.command_timeout,
            longest_timeout=settings.longest_timeout,
            output_shown=output_shown,
            left=self.gateway.left,
            services=settings.services,
        )

    def reply_to(
        self,
        agent: str,
        models: Sequence[Model],
        messages: Sequence[Message],
        tools: Sequence[Tool],
        *,
        purpose: CallPurpose = "work",
    ) -> Reply:
        """Make a model call, and write down its waits and failed tries. The caller writes down the reply."""

        def count(model: Model, usage: Usage) -> None:
            nothing = Reply(
                model=model.name, message={"role": "assistant"}, finish_reason="error", usage=usage
            )
            self.journal.record(Replied(agent=agent, role="unanswered", reply=nothing))

        def note_once(text: str) -> None:
            with self.journal.lock:
                if text not in self.state.notes:
                    self.journal.record(Noted(text=text))

        return self.gateway.ask(
            models,
            messages,
            tools,
            purpose=purpose,
            on_wait=lambda news: self.journal.record(Noted(agent=agent, text=news)),
            listener=Listener(
                lambda usage: self.journal.record(Asked(agent=agent, usage=usage)), count, note_once, agent
            ),
        )

    def wind_down(self, outcome: Outcome, reason: str) -> tuple[Outcome, str]:
        """The first reason stands."""
        self.winding_down = self.winding_down or (outcome, reason)
        return self.winding_down

    def patiently(self, act: Callable[[], Value]) -> Value:
        """Try again while the sandboxes are out of reach, unless the run is winding down already."""
        for pause in () if self.winding_down else PAUSES_BETWEEN_TRIES:
            try:
                return act()
            except SandboxError as error:
                if self.stop.wait(pause):
                    raise Stopped from error
        return act()
