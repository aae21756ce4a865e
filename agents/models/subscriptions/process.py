"""A program in an empty folder, which speaks lines of JSON and cannot outlive this process."""

import json
import os
import queue
import subprocess
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, cast

Json = dict[str, Any]

# Its input closes when we close it, and also when we are killed. The program gets three seconds to end by
# itself, since it may be in the middle of saving a renewed sign-in.
KEEPER = """
read group; read _
if [ -n "$group" ] && kill -TERM "-$group"; then
    tries=0
    while [ $((tries += 1)) -le 150 ] && kill -0 "-$group"; do sleep 0.02; done
    kill -KILL "-$group"
fi
rm -rf "$1"
"""
LONGEST_FOLDER = 60
"""A socket's whole path must fit in about 100 bytes."""


class Lines:
    """JSON objects in both directions. A peer that has stopped reading blocks no caller."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming = incoming
        self._outbox: queue.SimpleQueue[Json | None] = queue.SimpleQueue()
        threading.Thread(target=self._write, args=(outgoing,), daemon=True).start()

    def send(self, record: Json) -> None:
        self._outbox.put(record)

    def read(self, hear: Callable[[Json], None]) -> None:
        """Until the peer has gone."""
        with suppress(OSError), self._incoming:
            for line in self._incoming:
                try:
                    record = json.loads(encoded(json.loads(line)))
                except (ValueError, RecursionError):
                    continue
                if isinstance(record, dict):
                    hear(cast(Json, record))
        self._outbox.put(None)

    def _write(self, outgoing: IO[bytes]) -> None:
        with suppress(OSError), outgoing:
            while (record := self._outbox.get()) is not None:
                outgoing.write(encoded(record) + b"\n")
                outgoing.flush()


class Process:
    def __init__(self) -> None:
        usual = tempfile.gettempdir()
        within = usual if len(os.fsencode(usual)) <= LONGEST_FOLDER else "/tmp"
        self.folder = Path(tempfile.mkdtemp(prefix="countersign-cli-", dir=within))
        """Only this user can enter it."""
        self.records: queue.SimpleQueue[Json | None] = queue.SimpleQueue()
        """What it prints, and then None."""
        self.is_running = False
        """Told by its output, since polling would free its id for another process before the keeper acts."""
        self._program: subprocess.Popen[bytes] | None = None
        self._keeper = subprocess.Popen(
            ["/bin/sh", "-c", KEEPER, "countersign-keeper", self.folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            cwd="/",
            env={"PATH": os.defpath},
            start_new_session=True,
        )

    def start(self, command: Sequence[str], environment: Mapping[str, str]) -> None:
        (self.folder / "empty").mkdir()
        with (self.folder / "errors").open("wb") as errors:
            program = self._program = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                cwd=self.folder / "empty",
                env=environment,
                start_new_session=True,
            )
        assert program.stdin and program.stdout and self._keeper.stdin
        self._keeper.stdin.write(b"%d\n" % program.pid)
        self._lines, self.is_running = Lines(program.stdout, program.stdin), True
        threading.Thread(target=self._listen, daemon=True).start()

    def send(self, record: Json) -> None:
        self._lines.send(record)

    @property
    def last_words(self) -> str:
        with suppress(OSError):
            if lines := (self.folder / "errors").read_text(errors="replace").strip().splitlines():
                return " ".join(lines[-2:])
        return "it gave no reason"

    def close(self) -> None:
        assert self._keeper.stdin
        self._keeper.stdin.close()
        if self._program:
            with suppress(subprocess.TimeoutExpired):
                self._program.wait(10)
            self._program.kill()
        self._keeper.wait()

    def _listen(self) -> None:
        self._lines.read(self.records.put)
        self.is_running = False
        self.records.put(None)


def encoded(value: object) -> bytes:
    """A lone surrogate is replaced, since neither the ledger nor the programs take one."""
    return json.dumps(value, ensure_ascii=False).encode(errors="replace")
