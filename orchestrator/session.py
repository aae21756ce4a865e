"""Set up all that a process needs to drive a run, and take it down again whatever happens."""

import os
import threading
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass

from ..agents.models.budget import Budget, Limits
from ..agents.models.gateway import Gateway
from ..sandboxes.backends import prepare, sweep
from ..sandboxes.protocol import Backend
from .driver import Review
from .engine.run import Run
from .ledger.events import Entry, Fingerprint
from .ledger.file import LedgerFile
from .ledger.journal import Journal, Watcher
from .ledger.runs import StoredRun
from .ledger.state import RunState
from .masking import fingerprint
from .notices import Notifier
from .preflight import check_models, environment_of
from .settings import Settings
from .telemetry import live_spans


@dataclass(frozen=True)
class Hooks:
    """How the command line takes part in a run. Not public."""

    say: Callable[[str], None] = lambda _: None
    """Hears of what is not in the ledger, such as a pull or a set-up before it exists."""
    watch: Watcher = lambda entry, state: None
    """Called after each event, from any thread, one call at a time. State is still only during the call."""
    review: Review | None = None
    """Is shown the root's demands before the work starts, and returns those to keep."""
    scripted: bool = False


@dataclass(frozen=True)
class Session:
    """The sandboxes and models are ready. The ledger is not open yet."""

    stored: StoredRun
    backend: Backend
    gateway: Gateway
    stop: threading.Event
    watchers: Sequence[Watcher]
    at_exit: ExitStack

    def open(self, file: LedgerFile, entries: Sequence[Entry]) -> Run:
        spans = self.at_exit.enter_context(live_spans(entries))
        journal = Journal(file, RunState.of(entries), [*self.watchers, spans])
        self.at_exit.callback(journal.close)
        self.at_exit.callback(self.stop.set)
        return Run(self.stored, journal, self.backend, self.gateway, self.stop)


@contextmanager
def session(
    stored: StoredRun, settings: Settings, base: str, hooks: Hooks, so_far: RunState | None = None
) -> Generator[Session]:
    """The caller holds the run's lock."""
    repository, stop = stored.repository, threading.Event()
    limits = Limits(
        tokens=settings.max_tokens,
        cost=settings.max_cost,
        seconds=settings.max_time,
        steps=settings.max_steps,
    )
    budget = Budget(limits, so_far.usage, so_far.steps, so_far.seconds) if so_far else Budget(limits)
    gateway = Gateway(budget, stop)
    gateway.warm_up()
    notifier = Notifier(settings.notify)
    stored.stop_request.unlink(missing_ok=True)
    # Whatever carries this run's own label was left by a process that was killed.
    sweep(lambda run: run != stored.id and StoredRun(repository, run).is_live(), repository)
    check_models(settings, gateway)
    environment = environment_of(settings, repository, base)
    with ExitStack() as at_exit:
        backend = at_exit.enter_context(closing(prepare(environment, repository, base, stored.id, hooks.say)))
        try:
            yield Session(stored, backend, gateway, stop, (hooks.watch, notifier.watch), at_exit)
        except Exception as error:
            notifier.tell_of_a_crash(stored.id, error)
            raise
        finally:
            if not notifier.finish():
                hooks.say("A notice could not be delivered; check the --notify address.")


def secrets_of(settings: Settings) -> tuple[Fingerprint, ...]:
    models = (*settings.models, *settings.auditors, *settings.fallbacks)
    names = {*settings.env, *(model.key_env or "" for model in models), "GITHUB_TOKEN", "GH_TOKEN"}
    names |= {name for name in os.environ if name.endswith("_API_KEY")}
    values = {os.environ.get(name, "") for name in names} | set(settings.notify)
    return tuple(fingerprint(value) for value in sorted(values) if value)
