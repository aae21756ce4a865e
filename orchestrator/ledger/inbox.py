"""How an answer gets from the user's process to the one that writes the ledger.

A file here is no record: it goes once the ledger has it. No sandbox has a path to the git folder, so only
the user can put one here.
"""

import os
import secrets
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from .events import Answer


def new_answer_id() -> str:
    """They sort in the order in which they were made."""
    return f"{time.time_ns():020}-{secrets.token_hex(4)}"


@dataclass(frozen=True)
class Inbox:
    folder: Path

    def post(self, answer: Answer) -> None:
        self.folder.mkdir(mode=0o700, exist_ok=True)
        draft = self._path(answer).with_suffix(".partial")
        with draft.open("w", encoding="utf-8") as file:
            file.write(answer.model_dump_json())
            file.flush()
            os.fsync(file.fileno())
        draft.rename(self._path(answer))

    def waiting(self) -> Iterator[Answer]:
        """Oldest first. A file that `post` did not write is left alone."""
        for path in sorted(self.folder.glob("*.json")):
            try:
                answer = Answer.model_validate_json(path.read_bytes())
            except (OSError, ValidationError):
                continue
            if answer.id == path.stem:
                yield answer

    def holds(self, answer: Answer) -> bool:
        return self._path(answer).exists()

    def remove(self, answer: Answer) -> None:
        """The caller holds the run's lock."""
        self._path(answer).unlink(missing_ok=True)

    def _path(self, answer: Answer) -> Path:
        return self.folder / f"{answer.id}.json"
