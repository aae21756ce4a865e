"""Speak to GitHub's runner. It reads commands in the log, so every line of the log goes through here."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from ...agents.quoting import one_line, quote

LONGEST_MESSAGE = 2000
"""The runner cuts one at 4,096."""
IN_A_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
IN_A_PROPERTY = IN_A_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})

Level = Literal["error", "warning", "notice"]


class Annotation(NamedTuple):
    level: Level
    title: str
    """Code's own words."""
    message: str
    file: str | None = None
    line: int = 1


def log(text: str) -> None:
    _print(quote(text))


def annotate(annotation: Annotation) -> None:
    level, title, message, file, line = annotation
    properties = {"title": title} | ({"file": file, "line": str(line)} if file else {})
    said = ",".join(f"{name}={value.translate(IN_A_PROPERTY)}" for name, value in properties.items())
    _print(f"::{level} {said}::{one_line(message, LONGEST_MESSAGE).translate(IN_A_MESSAGE)}")


def set_outputs(outputs: Mapping[str, str]) -> None:
    """Only for values that code made: a line break in one would start another."""
    _append("GITHUB_OUTPUT", "".join(f"{name}={value}\n" for name, value in outputs.items()))


def add_to_summary(markdown: str) -> None:
    _append("GITHUB_STEP_SUMMARY", markdown)


def _print(text: str) -> None:
    """The runner still obeys the older form, `##[command]`, anywhere in a line."""
    print(text.replace("##[", "## ["), flush=True)


def _append(variable: str, text: str) -> None:
    with Path(os.environ[variable]).open("a", encoding="utf-8") as file:
        file.write(text)
