"""A run's tie to one worker. Its methods are for any thread; its coroutines run on the cluster's loop."""

import asyncio
import pickle
import secrets
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from ...git.process import one_line
from . import dask_setup, wire
from .wire import Comm, Message, Terms, WorkerError

SILENT_BEATS = 20
"""A worker that misses so many is lost."""
_MOST_IDLE_CONNECTIONS = 4


class Unfit(WorkerError):
    """The worker answered, and cannot serve. The text follows "The worker", and ends with the cure."""


class Link:
    def __init__(self, address: str, options: dict[str, Any], threads: int) -> None:
        self.address = address
        self.threads = max(threads, 1)
        self.daemon = ""
        """Tells which workers share one Docker."""
        self.other_sandboxes = 0
        """Those of other runs."""
        self.ready = asyncio.Event()
        self.ended: Future[OSError] = Future()
        self._options = options
        self._loop = asyncio.get_running_loop()
        self._token = secrets.token_hex(16)
        self._silent = 0
        self._vigil: Comm = None
        self._connections: set[Comm] = set()
        self._idle: list[Comm] = []
        self._tasks: set[asyncio.Task[Any]] = set()

    @property
    def is_up(self) -> bool:
        return self.ready.is_set() and not self.ended.done()

    def answers(self) -> bool:
        """Surer than `is_up` just after a failure, when the news of a loss may still be on its way."""
        return self.submit("ping").exception() is None

    def call(self, verb: str, **arguments: Any) -> Any:
        """Raises WorkerError. A call is never made twice."""
        return self.submit(verb, **arguments).result()

    def submit(self, verb: str, **arguments: Any) -> Future[Any]:
        async def exchange() -> Any:
            comm = self._idle.pop() if self._idle else await self._dial()
            try:
                reply = await wire.ask(comm, self._message(verb, arguments))
            except BaseException:
                self._hang_up(comm)
                raise
            self._idle.append(comm)
            if len(self._idle) > _MOST_IDLE_CONNECTIONS:
                self._hang_up(self._idle.pop(0))
            return reply["value"]

        return self._start(exchange)

    def open_line(self) -> Comm:
        """A connection of the caller's own, on which calls keep their order."""
        return self._start(self._dial).result()

    def call_on(self, line: Comm, verb: str, **arguments: Any) -> Any:
        return self._start(lambda: wire.ask(line, self._message(verb, arguments))).result()["value"]

    def tell_on(self, line: Comm, verb: str, **arguments: Any) -> None:
        """With no reply, which saves a round trip."""
        self._start(lambda: line.write(self._message(verb, arguments) | {"reply": False})).result()

    def close_line(self, line: Comm) -> None:
        self._loop.call_soon_threadsafe(self._hang_up, line)

    async def keep(self, terms: Terms) -> None:
        """Attend the worker until it is lost or let go. All that waits for it then fails."""
        cause: OSError = WorkerError("the run let it go")
        watches = [asyncio.create_task(self._attend(terms)), asyncio.create_task(self._count_silence())]
        try:
            done, _ = await asyncio.wait(watches, return_when=asyncio.FIRST_COMPLETED)
            for error in filter(None, [watch.exception() for watch in done]):
                cause = error if isinstance(error, OSError) else WorkerError(wire.reason(error))
        finally:
            self.ended.set_result(cause)
            for task in (*watches, *self._tasks):
                task.cancel()
            for comm in list(self._connections):
                self._hang_up(comm)

    async def let_go(self) -> None:
        """`keep` returns once the worker has removed what the run left there."""
        with suppress(OSError):
            await self._vigil.write({})

    async def _attend(self, terms: Terms) -> None:
        self._vigil = await self._dial()
        try:
            # The function is pickled by its name, so the two Pythons may differ.
            await wire.ask(self._vigil, {"op": "run", "function": pickle.dumps(dask_setup, protocol=4)})
        except WorkerError as error:
            lack = "lacks Countersign" if "'countersign'" in str(error) else "cannot load this Countersign"
            raise Unfit(f"{lack} ({error}); install countersign-agents[dask] {wire.VERSION} there") from error
        hello = {"op": wire.ATTEND, "version": wire.VERSION, "token": self._token, "terms": terms}
        await self._vigil.write(hello | {"reply": False})
        while "farewell" not in (news := await wire.read(self._vigil)):
            self._silent = 0
            self.other_sandboxes = news.get("other_sandboxes", self.other_sandboxes)
            if "unfit" in news:
                raise Unfit(one_line(news["unfit"]))
            if "daemon" in news:
                self.daemon = news["daemon"]
                self.ready.set()

    async def _count_silence(self) -> None:
        """In beats and not by the clock, so that a pause of this process is not held against the worker."""
        while self._silent < SILENT_BEATS:
            await asyncio.sleep(wire.BEAT_SECONDS)
            self._silent += 1
        raise WorkerError(f"silent for {SILENT_BEATS * wire.BEAT_SECONDS} seconds")

    def _start(self, act: Callable[[], Awaitable[Any]]) -> Future[Any]:
        outcome: Future[Any] = Future()
        gone = f"the worker {self.address} is gone"

        async def perform() -> Any:
            return await act()

        def begin() -> None:
            task = self._loop.create_task(perform())
            self._tasks.add(task)
            task.add_done_callback(finish)
            if self.ended.done():
                task.cancel()

        def finish(task: asyncio.Task[Any]) -> None:
            self._tasks.discard(task)
            if task.cancelled():
                outcome.set_exception(WorkerError(gone))
            elif error := task.exception():
                outcome.set_exception(WorkerError(wire.reason(error)))
            else:
                outcome.set_result(task.result())

        if self.ended.done():
            outcome.set_exception(WorkerError(gone))
        else:
            self._loop.call_soon_threadsafe(begin)
        return outcome

    async def _dial(self) -> Comm:
        self._connections.add(comm := await wire.dial(self.address, self._options))
        return comm

    def _hang_up(self, comm: Comm) -> None:
        self._connections.discard(comm)
        comm.abort()

    def _message(self, verb: str, arguments: dict[str, Any]) -> Message:
        return {"op": wire.CALL, "token": self._token, "verb": verb, "arguments": arguments}
