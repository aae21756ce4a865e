"""A user's list of labelled runs: JSON lines, or one JSON list."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ...agents.quoting import one_line
from ...agents.transcripts.source import opened, pieces
from ...agents.transcripts.values import Json, as_id, as_object
from ...sandboxes.refusal import Refusal

LARGEST = 100_000_000
EXAMPLE = '{"path": "runs/1.jsonl", "passed": false}'
BETWEEN = re.compile(r"(?:[\s,\ufeff]|(?:#|//).*)*")
FLAGS = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}


@dataclass(frozen=True, slots=True)
class Labelled:
    where: str
    """The manifest and the line, for messages."""
    path: Path
    passed: bool
    claims_success: bool
    task: str
    model: str | None


def read_manifest(manifest: Path) -> list[Labelled]:
    runs: dict[Path, Labelled] = {}
    for where, row in _rows(manifest, _text(manifest)):
        run = _labelled(where, row, manifest.parent)
        if (first := runs.setdefault(run.path, run)).passed != run.passed:
            raise Refusal(f"{where}: {run.path} has the other label at {first.where}. Keep one of the two.")
    if not runs:
        raise Refusal(f"{manifest} lists no runs. Give one on each line, like {EXAMPLE}.")
    return list(runs.values())


def _text(manifest: Path) -> str:
    text = ""
    try:
        with opened(manifest) as file:
            for piece in pieces(file):
                if len(text := text + piece) > LARGEST:
                    raise Refusal(f"{manifest} is over {LARGEST // 10**6} MB. Is it the manifest?")
    except OSError as error:
        raise Refusal(f"The manifest {manifest} cannot be read: {error.strerror}.") from None
    return re.sub(r"\r\n?", "\n", text)


def _rows(manifest: Path, text: str) -> Iterator[tuple[str, Json]]:
    decoder, line, counted = json.JSONDecoder(), 1, 0
    at = _past_gaps(text, 0)
    if text.startswith("[", at) and text.rstrip().endswith("]"):
        text, at = text.rstrip()[:-1], at + 1
    while (at := _past_gaps(text, at)) < len(text):
        line, counted = line + text.count("\n", counted, at), at
        where = f"{manifest}, line {line}"
        try:
            row, at = decoder.raw_decode(text, at)
        except (ValueError, RecursionError):
            row = None
        if not as_object(row):
            raise Refusal(f"{where}: this is not a JSON object like {EXAMPLE}.")
        yield where, {key.strip().lower(): value for key, value in as_object(row).items()}


def _past_gaps(text: str, at: int) -> int:
    found = BETWEEN.match(text, at)
    return found.end() if found else at


def _labelled(where: str, row: Json, folder: Path) -> Labelled:
    name = row.get("path")
    if not isinstance(name, str) or not name.strip() or not name.strip().isprintable():
        raise Refusal(f'{where}: "path" must name a transcript, as in {EXAMPLE}.')
    claims = row.get("claims_success") is None or _flag(where, row, "claims_success")
    path = _found(folder, name)
    task, model = (as_id(row.get(key)).strip() for key in ("task", "model"))
    return Labelled(where, path, _flag(where, row, "passed"), claims, task or str(path), model or None)


def _found(folder: Path, name: str) -> Path:
    """Relative to the manifest. A list that was made on Windows has backslashes."""
    spellings = [folder / os.path.expanduser(one) for one in (name, name.strip().replace("\\", "/"))]  # noqa: PTH111
    return next((path for path in spellings if os.path.exists(path)), spellings[0])  # noqa: PTH110


def _flag(where: str, row: Json, key: str) -> bool:
    value = row.get(key)
    flag = FLAGS.get(str(value).strip().lower().removesuffix(".0"))
    if flag is None:
        given = f"not {one_line(json.dumps(value), 40)}" if key in row else "and is missing"
        raise Refusal(f'{where}: "{key}" must be true or false, {given}.')
    return flag
