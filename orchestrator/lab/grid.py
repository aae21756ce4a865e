"""Work through an experiment's cells side by side, until all are done or the grid is stopped."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from functools import partial
from math import inf

from ...agents.models.records import Stopped
from ...sandboxes.background import in_background
from ...sandboxes.git import DiskFull
from ..ledger.file import LedgerError
from .allowance import Allowance
from .experiment import Trial
from .results import Row

POLL_SECONDS = 0.2
INTERRUPTED = "It was interrupted."


@dataclass(frozen=True)
class Grid:
    work: Callable[[Trial], Row]
    crashed: Callable[[Trial, BaseException], Row]
    allowance: Allowance
    parallel: int
    seconds: float | None = None

    def run(self, trials: Sequence[Trial], finished: Callable[[Row], None]) -> None:
        """A cell that is stopped gives no row. A second Ctrl-C does not wait for running commands."""
        waiting = list(reversed(trials))
        running: dict[Future[Row], Trial] = {}
        was_interrupted = False
        deadline = time.monotonic() + (self.seconds or inf)
        while running or (waiting and not self.allowance.stopped):
            try:
                while waiting and len(running) < self.parallel and not self.allowance.stopped:
                    trial = waiting.pop()
                    running[in_background(partial(self.work, trial))] = trial
                for future in wait(running, POLL_SECONDS, FIRST_COMPLETED).done:
                    if row := self._row(future, running.pop(future)):
                        finished(row)
                if time.monotonic() > deadline:
                    self.allowance.stop_at_once(f"The time cap of {self.seconds:g} s is reached.")
            except KeyboardInterrupt:
                if was_interrupted:
                    raise
                was_interrupted = True
                self.allowance.stop_at_once(INTERRUPTED)

    def _row(self, future: Future[Row], trial: Trial) -> Row | None:
        error = future.exception()
        if error is None:
            return future.result()
        if isinstance(error, DiskFull | LedgerError):
            self.allowance.stop(f"{error}; make room.")
        return None if isinstance(error, Stopped) or self.allowance.stopped else self.crashed(trial, error)
