"""A summary's layout: paragraphs, list items, table rows and pasted output, each with what introduces it."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

Shape = Literal["prose", "item", "row", "heading", "pasted"]

_LINE = re.compile(r"[^\r\n]*(?:\r\n|[\r\n]|$)")
_FENCE = re.compile(r"(?:```|~~~)[`~]* ?([\w+-]*)[^`]*$")
_OUTPUT_LANGUAGES = ("", "text", "txt", "console", "shell", "sh", "bash", "output", "log", "plaintext")
_MARKER = re.compile(r"(?:[-*+•]|\d{1,3}[.)])\s+|(?=[✅✓✔☑❌✗✘⚠🟢🔴])")
_HEADING = re.compile(r"#{1,6}\s+|(?=\*\*[^*]{1,60}\*\*:?$)")
_RULE = re.compile(r"[-=_*|: ]{3,}$")
_WRAPPED = re.compile(r"[\w,]$")
_NARROWEST_WRAP = 50
_LONGEST_LEAD = 200


class Passage(NamedTuple):
    start: int
    end: int
    shape: Shape
    heading: str = ""
    lead: str = ""
    """The line that introduces its list or block, or the head of its table."""


class _Line(NamedTuple):
    start: int
    text: str
    indent: int
    pasted: bool

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def passages(text: str) -> list[Passage]:
    found: list[Passage] = []
    heading = ""
    leads: list[tuple[int, str]] = []
    last = _Line(0, "", 0, False)
    for line in _lines(text):
        shape, start = _shape(line)
        if not line.text:
            leads = leads if last.text.rstrip("*").endswith(":") or shape == "pasted" else leads[:1]
        elif _RULE.match(line.text):
            if "|" in line.text and found and found[-1].shape == "row":
                found.pop()
                leads.append((-1, last.text[:_LONGEST_LEAD]))
        elif shape == "prose" and found and _continues(last, line):
            found[-1] = found[-1]._replace(end=line.end)
            leads = leads or _lead(line, -1)
        else:
            depth = line.indent if shape == "item" else -1
            if shape in ("prose", "heading"):
                leads = []
            while shape == "item" and leads and leads[-1][0] >= depth:
                leads.pop()
            if shape == "heading":
                heading = ""
            found.append(Passage(start, line.end, shape, heading, leads[-1][1] if leads else ""))
            if shape == "heading":
                heading = text[start : line.end][:_LONGEST_LEAD]
            leads += _lead(line, depth)
        last = line
    return found


def _lead(line: _Line, depth: int) -> list[tuple[int, str]]:
    introduces = line.text.rstrip("*").endswith(":") and not line.pasted
    return [(depth, re.split(r"[.!?;] ", line.text[-_LONGEST_LEAD:])[-1])] if introduces else []


def _lines(text: str) -> Iterator[_Line]:
    """Each line without its margins. Those of source code come as blanks."""
    language: str | None = None
    for match in _LINE.finditer(text):
        content = match[0].strip().lstrip("\ufeff")
        indent = match[0].find(content)
        if fence := _FENCE.match(content):
            language = fence[1].lower() if language is None else None
        elif language in (None, "markdown", "md"):
            yield _Line(match.start() + indent, content, indent, content.startswith(">"))
        else:
            yield _Line(match.start() + indent, content * (language in _OUTPUT_LANGUAGES), indent, True)


def _shape(line: _Line) -> tuple[Shape, int]:
    if line.pasted:
        return "pasted", line.start
    if line.text.startswith("|") or line.text.count(" | ") > 1:
        return "row", line.start
    if marker := _HEADING.match(line.text):
        return "heading", line.start + marker.end()
    if marker := _MARKER.match(line.text):
        return "item", line.start + marker.end()
    return "prose", line.start


def _continues(last: _Line, line: _Line) -> bool:
    """Whether a line break is only where a long sentence was wrapped."""
    if _shape(last)[0] not in ("prose", "item") or not _WRAPPED.match(last.text[-1:]):
        return False
    return line.text[0].islower() and (len(last.text) >= _NARROWEST_WRAP or ":" not in line.text[:20])
