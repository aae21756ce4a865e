"""A run's live conversations. A question names none, so each is known by its history."""

import threading
from collections.abc import Generator, Iterable, Sequence
from contextlib import contextmanager

from ..records import Message, Model, Stopped, Tool
from .cli import Cli
from .conversation import Conversation

MOST_WAITING = 16
"""Each holds a process. Past this many, the one that has waited longest is ended, and later starts anew."""


class Conversations:
    def __init__(self) -> None:
        self._waiting: list[Conversation] = []
        self._live: set[Conversation] = set()
        self._closed = False
        self._lock = threading.Lock()

    @contextmanager
    def taking(
        self, kind: type[Cli], model: Model, messages: Sequence[Message], tools: Sequence[Tool]
    ) -> Generator[Conversation]:
        """The one that these messages go on from, or else a new one."""
        with self._lock:
            taken = next((each for each in self._waiting if each.can_take(model, messages, tools)), None)
            if taken:
                self._waiting.remove(taken)
        if not taken:
            self.end(messages)
            with self._lock:
                if self._closed:
                    raise Stopped
                taken = Conversation(kind, model, messages, tools)
                self._live.add(taken)
        over = [taken]
        try:
            yield taken
            if tools and taken.is_live:
                with self._lock:
                    self._waiting.append(taken)
                    over, self._waiting = self._waiting[:-MOST_WAITING], self._waiting[-MOST_WAITING:]
        finally:
            self._close(over)

    def end(self, messages: Sequence[Message]) -> None:
        if not self._waiting:
            return
        ids = {call["id"] for message in messages for call in message.get("tool_calls") or ()}
        with self._lock:
            over = [each for each in self._waiting if each.call_ids & ids or each.leads_to(messages)]
            self._waiting = [each for each in self._waiting if each not in over]
        self._close(over)

    def close(self) -> None:
        with self._lock:
            self._closed, self._waiting, over = True, [], list(self._live)
        self._close(over)

    def _close(self, over: Iterable[Conversation]) -> None:
        for conversation in over:
            conversation.close()
            with self._lock:
                self._live.discard(conversation)
