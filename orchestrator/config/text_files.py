"""Read a file as people really save it."""

import re
import tomllib
from pathlib import Path, PurePath
from typing import Any

from ...sandboxes.refusal import Refusal
from ...sandboxes.text import decode_text

MAX_BYTES = 1_000_000
CURES = {
    "[\u201c\u201d]|= *\u2018": "use straight quotes",
    "\u00a0": "replace its no-break space with a plain one",
    "^```": "remove the Markdown fence",
    r'"[^"]*\\': "put text that has a backslash in 'single quotes'",
}


def read_text(path: Path, most: int = MAX_BYTES) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(most + 1)
    except OSError as error:
        raise Refusal(f"cannot read {path}: {error.strerror}; check the path") from error
    return text_of(content, path, most)


def text_of(content: bytes, path: PurePath, most: int = MAX_BYTES) -> str:
    if len(content) > most:
        raise Refusal(f"{path} is over {most:,} bytes; make it smaller")
    try:
        text = decode_text(content)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise Refusal(f"{path.name}, line {line}, is not UTF-8; save the file as UTF-8") from error
    if "\0" in text:
        raise Refusal(f"{path.name} is not UTF-8 text; save the file as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def parse_toml(text: str, source: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except RecursionError as error:
        raise Refusal(f"{source} is nested too deeply; flatten it") from error
    except ValueError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1] if place else ""
        cure = next((cure for marks, cure in CURES.items() if re.search(marks, line)), "correct that line")
        raise Refusal(f"{source} is not valid TOML: {error}; {cure}") from error
