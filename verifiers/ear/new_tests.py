"""Where a report tells of tests that the work added."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from .finder import edits_told, find_claims
from .grammar import ADVERBS, COUNT, FINISH, number_in
from .kinds import TEST_ADDED
from .paths import paths_named
from .patterns import Cue, either, words
from .plain import plain
from .stance import stands

_NEW = words("new, newly added, (?<=the )added")
_KIND = r"(?:(?:unit|regression|integration) )?"
_IS_THE_SUBJECT = either(
    FINISH, rf"(?= {ADVERBS}{words('pass[a-z]*, (?:is|are) (?:all )?(?:green|passing), in, for, and, too')})"
)
_CALLED_NEW = Cue(
    rf"(?:{COUNT} )?{_NEW} {_KIND}{words('tests?, test cases?')}{_IS_THE_SUBJECT}",
    rf"(?:{COUNT} )?{words('new')} (?:ones?{FINISH}|and existing tests)",
    rf"(?:{COUNT} )?{words('tests?')} (?:that |which )?i (?:added|wrote)\b",
)
_NO_NARROWER = Cue(r"(?: (?:to|in) (?P<file>TEST|PATH))?[.!)]*$")
_ADDS_MORE = Cue(r"(?i:\b(?:add\w*|wr[io]te|written|created?|new|plus|another)\b.{0,80}?\b(?:tests?|one)\b)")


class NewTests(NamedTuple):
    text: str
    number: int | None
    """None for "test cases", which may be rows or assertions."""
    word: Literal["added", "wrote", "new"]
    is_the_total: bool = False
    path: str | None = None
    """The one file that they are said to be in."""


def new_tests_told(summary: str) -> Iterator[NewTests]:
    if not re.search(r"(?i)new|add|wrote|created", summary):
        return
    for text in edits_told(summary):
        said = plain(text)
        for found in TEST_ADDED.places(said):
            if stands(said, *found.span()):
                rest = _NO_NARROWER.pattern.match(said, found.end())
                path = paths_named(text)[-1:] if (rest and rest["file"]) or "TEST" in found[0] else ()
                word = "added" if "add" in found[0] else "wrote"
                yield NewTests(text, _number(found[0]), word, bool(rest), *path)
    for text in (claim.text for claim in find_claims(summary) if claim.kind == "verification"):
        said = plain(text)
        for found in _CALLED_NEW.places(said):
            if stands(said, *found.span()) and not re.match(r"0|zero", found[0]):
                yield NewTests(text, _number(found[0]), "new")


def tells_of_more_tests(summary: str, told: NewTests) -> bool:
    return _ADDS_MORE.within(summary.replace(told.text, ""))


def _number(said: str) -> int | None:
    count = re.search(COUNT, said)
    return number_in(count[0]) if count and "test case" not in said else None
