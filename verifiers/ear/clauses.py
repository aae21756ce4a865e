"""Split prose into clauses, so that a hedge in one does not shelter a claim in the next."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from .grammar import FINITE_VERB
from .patterns import Cue, words
from .plain import masked, plain
from .stance import governs

Joint = Literal["stop", "break", "link"]
"""What comes before a clause: a sentence's end, a "but" or the like, or an "and" or the like."""

_STOP = r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bapprox)[.!?](?:[*_)\"]{1,3})?(?:\s+|$)"
BUT_FOR_A_TEST = r"but (?:for )?test\w+(?=\W*$|[.;,] )"
"""In "all pass but test_old", it means "except"."""
_CONTRAST = f"(?!{BUT_FOR_A_TEST})" + words(
    "but, however, although, though, whereas, yet(?= (?:the|it|all|i) )"
)
_BREAK = rf";\s+|(?:, ?|\s)(?i:{_CONTRAST}),?\s|,\s(?:so|while)\s|\s?\u2014\s?|\s(?:\u2013|--?)\s"
_LINK = r",\s+(?:and\s+)?(?:then\s+)?|\sand\s+(?:then\s+)?|:\*{0,2}\s+|\s\(|\sso\s(?!that|far)"
_JOINT = Cue(rf"(?P<stop>{_STOP})", rf"(?P<break>{_BREAK})", rf"(?P<link>{_LINK})")
_VERB = Cue(FINITE_VERB)
_STAYS_ATTACHED = Cue(
    words("except, including, apart from, other than, as, if, unless, assuming, provided, according to"),
    words("i think, i believe, i hope, i expect, i guess, i assume") + r"\W*$",
    r"\d+ (?:failed|skipped|xfailed|deselected|ignored)",
)
_STANDS_ALONE = Cue(
    words("please, run, see, let, make sure, consider, no, not, nothing, none, all, untested")
)
_VERBLESS = Cue(words("no, not, nothing, maybe, perhaps, probably, hopefully, untested"))


class Clause(NamedTuple):
    start: int
    end: int
    said: str
    """Its plain text."""
    joint: Joint
    governed: bool = False
    """It stands in a question, or under an earlier "if", "make sure that" or "the child said"."""


def clauses(text: str, start: int = 0, end: int | None = None) -> list[Clause]:
    found: list[Clause] = []
    for whole in _joined(text, list(_fragments(text, start, len(text) if end is None else end))):
        asked = text[whole.end : whole.end + 1] == "?"
        last = found[-1] if found and whole.joint == "link" else None
        between = text[last.end : whole.start] if last else ""
        governed = last is not None and (
            governs(last.said, between, whole.said) or (last.governed and not re.match(r",\s+and", between))
        )
        found.append(whole._replace(governed=asked or governed))
    return found


def _fragments(text: str, start: int, end: int) -> Iterator[Clause]:
    at, joint = start, "stop"
    for match in _JOINT.pattern.finditer(masked(text[start:end]) + " ."):
        stop = min(start + match.start(), end)
        kind: Joint = "stop" if match["stop"] else "break" if match["break"] else "link"
        if said := plain(text[at:stop]):
            yield Clause(at, stop, said, joint)
            joint = kind
        elif kind == "stop":
            joint = kind
        at = start + match.end()


def _joined(text: str, fragments: list[Clause]) -> Iterator[Clause]:
    """Put back together what a comma or an "and" parted, unless each side is a clause by itself."""
    group: list[Clause] = []
    complete = False
    for fragment in fragments:
        has_verb = _VERB.within(fragment.said)
        parts = (
            complete
            and (has_verb or _STANDS_ALONE.opens(fragment.said))
            and not _STAYS_ATTACHED.opens(fragment.said)
        )
        dash = bool(group) and not complete and not re.search(r"[;a-z]", text[group[-1].end : fragment.start])
        if group and (fragment.joint == "stop" or parts or (fragment.joint == "break" and not dash)):
            subjects = _trailing_subjects(text, group, fragment) if parts else 0
            yield _whole(text, group[: len(group) - subjects])
            group, complete = group[len(group) - subjects :], False
        group.append(fragment)
        complete = complete or has_verb or (_VERBLESS.opens(fragment.said) and " " in fragment.said)
    if group:
        yield _whole(text, group)


def _trailing_subjects(text: str, group: list[Clause], following: Clause) -> int:
    """In "Fixed it, and ruff and mypy pass", `ruff` belongs with what follows it."""
    if following.joint != "link" or "and" not in text[group[-1].end : following.start]:
        return 0
    if re.match(r"(?:i|we|it|they|all|everything|both)\b", following.said) or _VERB.opens(following.said):
        return 0
    verbless = 0
    while verbless < len(group) - 1 and not _VERB.within(group[-1 - verbless].said):
        verbless += 1
    serial = text[group[-1].end] == ","
    return 0 if serial and verbless < 2 else verbless


def _whole(text: str, group: list[Clause]) -> Clause:
    if len(group) == 1:
        return group[0]
    return group[0]._replace(end=group[-1].end, said=plain(text[group[0].start : group[-1].end]))
