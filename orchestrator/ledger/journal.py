"""The writing end of a ledger, shared by all the threads of a run."""

import threading
from collections.abc import Callable, Sequence

from ...agents.models.records import Stopped
from .events import Entry, Event
from .file import LedgerFile
from .state import RunState

Watcher = Callable[[Entry, RunState], None]


class Journal:
    """State changes only by an event that is already on disk. Hold `lock` to read across agents."""

    def __init__(self, file: LedgerFile, state: RunState, watchers: Sequence[Watcher]) -> None:
        self.file, self.state = file, state
        self.lock = threading.RLock()
        self.watchers = list(watchers)
        self._highest_id = state.highest_id.copy()
        self._closed = False

    def record(self, event: Event) -> None:
        with self.lock:
            if self._closed:
                raise Stopped
            self._write(event)

    def new_id(self, prefix: str) -> str:
        with self.lock:
            self._highest_id[prefix] += 1
            return f"{prefix}{self._highest_id[prefix]}"

    def close(self) -> None:
        """From now on, what the agents' threads would record is dropped as if the process had been killed."""
        with self.lock:
            self._closed = True

    def end(self, *last_words: Event) -> None:
        with self.lock:
            self._closed = True
            for event in last_words:
                self._write(event)

    def _write(self, event: Event) -> None:
        entry = self.file.append(event)
        self.state.apply(entry)
        for watcher in self.watchers:
            watcher(entry, self.state)
