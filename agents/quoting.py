"""Text from agents and commands is data: these keep it from passing for ours."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import groupby

from ..sandboxes.terminal import without_escapes

UNPRINTABLE = re.compile(r"[^\t\n\x20-\x7e]")


def quote(text: str) -> str:
    """Mark every line, by any reader's idea of a line, so that none can start with a tag."""
    return "\n".join(f"> {printable(line)}" for line in text.splitlines() or [""])


def one_line(text: str, limit: int = 200) -> str:
    line = printable(" ".join(text[: limit * 20].split()))
    return line if len(line) <= limit else f"{line[: limit - 1]}…"


def clip(text: str, limit: int) -> str:
    """Keep the start and, since errors come last, more of the end."""
    if len(text) <= limit:
        return text
    head, tail = limit // 3, limit - limit // 3
    return f"{text[:head]}\n[… {len(text) - limit:,} characters left out …]\n{text[-tail:]}"


def printable(text: str) -> str:
    """Drop what could move a cursor, reorder a line or fail to encode."""
    return UNPRINTABLE.sub(_if_printable, without_escapes(text))


def some(names: Sequence[str], limit: int = 5) -> str:
    shown = ", ".join(one_line(name, 120) for name in names[:limit])
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit} more"


def id_ranges(ids: Iterable[str]) -> str:
    """Such as "q1, q4-q9"."""
    numbered = enumerate(sorted(ids, key=lambda name: int(name[1:])))
    runs = ([name for _, name in run] for _, run in groupby(numbered, lambda at: int(at[1][1:]) - at[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 2 else ", ".join(run) for run in runs)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _if_printable(found: re.Match[str]) -> str:
    return "" if unicodedata.category(found[0]) in ("Cc", "Cf", "Cs") else found[0]
