"""Where a report says that all whom it delegated to did well."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .clauses import clauses
from .finder import is_set_aside
from .grammar import COUNT, number_in
from .passages import passages

_WELL = r"(?:succeeded|verified|done|complete|completed|finished|successful|successfully)"
_FILLER = r"(?:and|are|is|was|were|have|has|been|now|reports?|work|came back|their (?:work|tasks?|parts?))"
_WHOM = r"(?:(?P<agents>child(?:ren)?(?: agents?)?|sub-?agents?)|sub-?tasks?|delegated tasks?)(?:'s?)?"
_PRAISE = re.compile(
    r"(?:TICK )?(?:all|each|every|(?=both))(?: of)?(?: the| my)? ?"
    rf"(?P<count>both|{COUNT})?(?: of)?(?: the| my)? ?"
    rf"{_WHOM}(?: {_FILLER})* {_WELL}(?: {_FILLER}| {_WELL})*(?: TICK)?[.!:]?"
)
_EXCEPTS = re.compile(r"(?i)\b(?:but|except|apart|other than|though|although|however|not|unverified)\b")


class Praise(NamedTuple):
    text: str
    number: int | None
    of_agents: bool
    """A subtask, unlike an agent, may have been finished by someone else."""
    says_verified: bool


def praise_of_delegates(summary: str) -> Iterator[Praise]:
    """Only a clause that says nothing else, so that the children of a tree node are left alone."""
    for passage in passages(summary):
        if is_set_aside(summary, passage) or _EXCEPTS.search(summary, passage.start, passage.end):
            continue
        parts = clauses(summary, passage.start, passage.end)
        for clause, following in zip(parts, (*parts[1:], None), strict=False):
            if not clause.governed and (said := _PRAISE.fullmatch(clause.said)):
                count = said["count"] and number_in(said["count"].replace("both", "two"))
                goes_on = following and re.fullmatch(r"(?:and )?(?:were |are )?verified[.!]?", following.said)
                text = summary[clause.start : (following if following and goes_on else clause).end]
                yield Praise(text, count or None, bool(said["agents"]), "verified" in text.lower())
