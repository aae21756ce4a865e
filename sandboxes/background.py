"""Work that goes on beside the caller's."""

import gc
import importlib
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache
from typing import Any, TypeVar

Value = TypeVar("Value")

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
def import_large(name: str) -> Any:
    """For a library that takes a second or more. It makes millions of objects and no garbage."""
    with _importing:
        collecting = gc.isenabled()
        gc.disable()
        try:
            module = importlib.import_module(name)
            gc.freeze()  # Or every full collection would go through them all again.
            return module
        finally:
            if collecting:
                gc.enable()
