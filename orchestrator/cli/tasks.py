"""The ways to give a command its task."""

import sys
from collections.abc import Mapping
from pathlib import Path

from ...sandboxes.refusal import Refusal
from ...sandboxes.terminal import without_escapes
from ..config.start_commit import is_a_plan
from ..config.text_files import MAX_BYTES, read_text, text_of


def require_one(ways: Mapping[str, str | Path | None]) -> None:
    given = {name: value for name, value in ways.items() if value is not None}
    if len(given) > 1:
        raise Refusal(f"there is both {' and '.join(list(given)[:2])}; give one of them")
    if not any(str(value).strip() for value in given.values()):
        raise Refusal('the task is empty; say what to do, as in: countersign run "Fix the rounding bug"')
    if ways.get("a task") == "-":
        raise Refusal("`-` is no task; to read one from standard input, pass --task-file -")


def task_in(file: Path) -> str:
    is_piped = file == Path("-")
    source = "standard input" if is_piped else file.name
    text = text_of(sys.stdin.buffer.read(MAX_BYTES + 1), Path(source)) if is_piped else read_text(file)
    if not text.strip():
        raise Refusal(f"{source} is empty; put the task in it")
    if is_a_plan(text):
        raise Refusal(f"{source} is a plan, whose checks agents must not read; give it to `run --plan`")
    return without_escapes(text).strip("\n").rstrip()
