"""Work that goes on beside the caller's."""

import gc
import importlib
import threading
import time
from collections.abc import Callable, Generator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

Value = TypeVar("Value")

_IDLE_SECONDS = 0.4

_importing = threading.Lock()


def in_background(act: Callable[[], Value]) -> Future[Value]:
    """On a thread of its own that cannot keep the process alive, as an executor's would."""
    future: Future[Value] = Future()

    def work() -> None:
        try:
            future.set_result(act())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return future


@cache
def once_when_idle(act: Callable[[], object]) -> None:
    """In the background, as soon as this process only waits, as it does while a model thinks."""

    def wait_and_act() -> None:
        used = _IDLE_SECONDS
        while used > _IDLE_SECONDS / 10:
            before = time.process_time()
            time.sleep(_IDLE_SECONDS)
            used = time.process_time() - before
        act()

    in_background(wait_and_act)


@contextmanager
def without_collecting() -> Generator[None]:
    """For work that makes many objects and no garbage, which the collector would walk again and again."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


@cache
def import_large(name: str) -> Any:
    """For a library that takes a second or more."""
    with _importing, without_collecting():
        module = importlib.import_module(name)
        gc.freeze()  # Or every full collection would go through its objects.
        return module
