"""The files that a text names, and those of them that it says are there."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from .clauses import clauses
from .kinds import FILE_CHANGED
from .patterns import Cue, gap, vocabulary, words
from .plain import WORD, bare, is_path, plain
from .stance import is_of_the_past, stands


class FilesSaid(NamedTuple):
    paths: tuple[str, ...] = ()
    nothing_more: bool = False
    """That they exist is all that the text asserts."""


_NEAR = 160
_MOST_IN_A_CLAUSE = 200
_REMOVED = words("deleted, removed, dropped, cleaned up, discarded, got rid of")
_IN_A_LIST = words("""
    the, an?, my, old, stale, unused, empty, obsolete, temporary, file, script, folder, and, PATH, TEST,
    SCRIPT""")
_JUST_BEFORE = rf" (?:{_IN_A_LIST},? ){{0,8}}$"
_GONE_BEFORE = Cue(
    rf"(?:{_REMOVED}|{words('renamed, moved, missing, replaced, former, old')}):?{_JUST_BEFORE}",
    words("temporary, temp, scratch, throwaway") + gap(3) + "$",
)
_GONE_AFTER = Cue(
    r"\W*(?:(?:file|is|was|are|were|has|have|been|now|then|and|PATH|TEST),? ){0,6}"
    + rf"(?:{_REMOVED}|{words('gone, missing, absent, renamed, moved, no longer exists?, no more')})"
    + r"(?! (?:the|an?|CODE)\b)",
    r" (?:does|did|do)(?: not|n't) exist",
    rf" (?:is|was)(?: not|n't) {words('there, present, created, found, written, in the repo')}",
)
_REMOVED_AGAIN = Cue(rf"{_REMOVED} (?:it|them|both)\b", rf"(?:since|then|later) {_REMOVED}\W*$")
_ONLY_MENTIONED = Cue(
    words("such as, like, e\\.g\\.?,?, for (?:example|instance),?, say, named like, ignores?, ignored")
    + " $",
    words("writes, creates, saves, generates, reads, loads, looks for, outputs, produces, accepts, returns")
    + gap(4)
    + "$",
)
_LISTED_IN = Cue(r"`? to (?:the )?`?\.(?:git|docker)ignore")
_PATTERN = Cue(r"[*<>{}$]|\.\.\.|^path/to/")
_ONLY_EXISTENCE = vocabulary("""i i've we we've have has had been also a an the new file files folder
    directory module script page and is are was were now at as it there created wrote written added
    generated saved exists exist present in repo repository successfully called named PATH TEST SCRIPT
    TICK""")


def paths_named(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(path for path, _, _ in _places(text)))


def files_said_to_exist(text: str) -> FilesSaid:
    there: dict[str, None] = {}
    for path, exists in _tidings(text):
        if exists:
            there[path] = None
        else:
            there.pop(path, None)
    nothing_more = bool(there) and _ONLY_EXISTENCE.issuperset(re.findall(r"[\w']+", plain(text)))
    return FilesSaid(paths=tuple(there), nothing_more=nothing_more)


def files_said_to_be_changed(text: str) -> Iterator[str]:
    """Only the one that a verb acts on: in "updated a.py to match b.py", the first."""
    for path, start, end in islice(_places(text), _MOST_IN_A_CLAUSE):
        before, after = _around(text, start, end)
        said = f"{before}PATH{after}"
        spans = (found.span() for found in FILE_CHANGED.places(said))
        if any(span[1] == len(f"{before}PATH") and stands(said, *span) for span in spans):
            yield path


def files_said_to_be_gone(text: str) -> frozenset[str]:
    return frozenset(path for path, exists in dict(_tidings(text)).items() if not exists)


def _tidings(text: str) -> Iterator[tuple[str, bool]]:
    """Each path of which the text asserts something, in order, and whether the file is then there."""
    latest: list[str] = []
    for clause in clauses(text):
        written = text[clause.start : clause.end]
        is_told = not (clause.governed or is_of_the_past(clause.said))
        places = list(islice(_places(written), _MOST_IN_A_CLAUSE)) if is_told else []
        latest = [path for path, _, _ in places] or latest
        for path, start, end in places:
            before, after = _around(written, start, end)
            tail = written[end : end + _NEAR]
            if _GONE_BEFORE.within(before) or _GONE_AFTER.opens(after):
                yield path, False
            elif not (_PATTERN.within(path) or _ONLY_MENTIONED.within(before) or _LISTED_IN.opens(tail)):
                said = f"{before}PATH{after}"
                if stands(said, len(before), len(before) + len("PATH")):
                    yield path, True
        if _REMOVED_AGAIN.within(clause.said):
            yield from ((path, False) for path in latest)
            latest = []


def _around(text: str, start: int, end: int) -> tuple[str, str]:
    """The plain words on each side of a path."""
    head, tail = text[max(0, start - _NEAR) : start], text[end : end + _NEAR]
    return (
        plain(head.rstrip("`'\"") + " CODE").removesuffix("code"),
        plain("CODE" + tail.lstrip("`'\"")).removeprefix("code"),
    )


def _places(text: str) -> Iterator[tuple[str, int, int]]:
    for match in WORD.pattern.finditer(text):
        word = bare(match[0].rstrip("]>"))
        path = re.split(r"::|:\d|'s$", word, maxsplit=1)[0]
        if is_path(path):
            yield path, match.start(), match.start() + len(word)
