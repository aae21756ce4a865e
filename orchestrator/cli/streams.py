"""Standard streams that cannot end a run: not by a closed pipe, a lost terminal or a narrow encoding."""

import os
import sys
from collections.abc import Generator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import Any, TextIO, cast

ASCII_STAND_INS = str.maketrans("…·✓✗●○│├└─", "~-+x*o||`-")
"""One for one, so that columns stay in line."""


class GuardedStream:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._encoding = stream.encoding or "utf-8"

    def write(self, text: str) -> int:
        shown = text if self._encoding.lower().startswith("utf") else text.translate(ASCII_STAND_INS)
        try:
            self._stream.write(shown.encode(self._encoding, "replace").decode(self._encoding))
        except OSError:
            self._discard()
        return len(text)

    def flush(self) -> None:
        try:
            self._stream.flush()
        except OSError:
            self._discard()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def _discard(self) -> None:
        """Python flushes once more as it exits, and would change the exit status if that failed."""
        with suppress(OSError), Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), self._stream.fileno())


@contextmanager
def guard_streams() -> Generator[None]:
    with Path(os.devnull).open("w") as nowhere:
        out, err = (cast(TextIO, GuardedStream(stream or nowhere)) for stream in (sys.stdout, sys.stderr))
        with redirect_stdout(out), redirect_stderr(err):
            try:
                yield
            finally:
                out.flush()
                err.flush()
