"""Set up all that a process needs to drive a run, and take it down again whatever happens."""

import threading
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import partial

from ....agents.models.budget import Budget, Limits
from ....agents.models.gateway import Gateway
from ....agents.models.records import Usage
from ....sandboxes.backends import Environment, check_at_a_glance, prepare, sweep
from ....sandboxes.background import in_background
from ....sandboxes.git.batch_process import end_idle
from ....sandboxes.protocol import Backend
from ....verifiers.contract.review import Review
from ...config.settings import Settings
from ...ledger.events import Entry
from ...ledger.file import LedgerFile
from ...ledger.journal import Journal, Watcher
from ...ledger.masking import scrubber_before_a_run
from ...ledger.runs import StoredRun
from ...ledger.state import RunState
from ...views.notices import Notifier
from ...views.telemetry import live_spans
from ..agent.committing import update_refs
from ..run import Edge, Run
from .branch import follow_milestones
from .preflight import check_models, environment_of, try_auditors


@dataclass(frozen=True)
class RunHooks:
    """How the command line and the lab take part in a run. Not public, and no part of `countersign hooks`."""

    say: Callable[[str], None] = lambda _: None
    """Hears of what is not in the ledger, such as a pull or a set-up before it exists."""
    watch: Watcher = lambda entry, state: None
    """Called after each event, from any thread, one call at a time. State is still only during the call."""
    review: Review | None = None
    """May change the contract before the work starts."""
    scripted: bool = False
    only_our_commands: bool = False
    edge: Edge = field(default_factory=Edge)
    gateway: Callable[[Budget, threading.Event], Gateway] = Gateway
    check_models: Callable[[Settings], None] = check_models
    try_auditors: Callable[[Settings], None] = try_auditors
    """These two are for a `gateway` that plays some of the models itself."""
    spent_before: Sequence[Usage] = ()
    """By the earlier jobs of a list, which share the default cap."""
    follows_up: bool = False
    """An answer is a new job, however the last one ended."""


@dataclass(frozen=True)
class Session:
    """The sandboxes and models are ready. The ledger is not open yet."""

    stored: StoredRun
    environment: Environment
    backend: Backend
    settings: Settings
    hooks: RunHooks
    watchers: Sequence[Watcher]
    at_exit: ExitStack

    def open(self, file: LedgerFile, entries: Sequence[Entry]) -> Run:
        spans = self.at_exit.enter_context(live_spans(entries))
        journal = Journal(file, RunState.of(entries), [*self.watchers, spans])
        stop = threading.Event()
        self.at_exit.callback(journal.close)
        gateway = self.at_exit.enter_context(closing(self.hooks.gateway(self._budget(journal.state), stop)))
        self.at_exit.callback(stop.set)
        run = Run(self.stored, journal, self.environment, self.backend, gateway, stop, self.hooks.edge)
        journal.watchers += (partial(update_refs, run), partial(follow_milestones, run))
        return run

    def _budget(self, so_far: RunState) -> Budget:
        """Its clock starts with the ledger's, so that a pull and a set-up take none of the agents' time."""
        caps = self.settings
        limits = Limits(
            tokens=caps.max_tokens, cost=caps.max_cost, seconds=caps.max_time, steps=caps.max_steps
        )
        if caps.has_the_default_cap:
            # It bounds what is spent while no one looks, so each resume starts it anew.
            return Budget(
                limits.with_the_default_cap(), self.hooks.spent_before, so_far.steps, so_far.seconds
            )
        spent = (so_far.priced, so_far.unpriced, *so_far.in_flight.values())
        return Budget(limits, spent, so_far.steps, so_far.seconds)


@contextmanager
def session(stored: StoredRun, settings: Settings, base: str, hooks: RunHooks) -> Generator[Session]:
    """The caller holds the run's lock. Quick refusals come first. A sandbox starts while libraries load."""
    repository = stored.repository
    notifier = Notifier(settings.notify, scrubber_before_a_run(settings))
    environment = environment_of(settings, repository, base)
    environment = environment.model_copy(update={"only_our_commands": hooks.only_our_commands})
    check_at_a_glance(environment)
    stored.stop_request.unlink(missing_ok=True)
    # Whatever carries this run's own label was left by a process that was killed.
    sweep(lambda run: run != stored.id and StoredRun(repository, run).is_live(), repository)
    models_checked = in_background(partial(hooks.check_models, settings))

    def before_a_slow_step(news: str) -> None:
        models_checked.result()
        hooks.say(news)

    with ExitStack() as at_exit:
        at_exit.callback(end_idle)
        try:
            backend = prepare(environment, repository, base, stored.id, before_a_slow_step)
            at_exit.callback(backend.close)
        finally:
            models_checked.result()
        try:
            yield Session(
                stored, environment, backend, settings, hooks, (hooks.watch, notifier.watch), at_exit
            )
        except Exception as error:
            notifier.tell_of_a_crash(stored.id, error)
            raise
        finally:
            if not notifier.finish():
                hooks.say("A notice could not be delivered; check the --notify address.")
