"""Where a report says that a test run skipped nothing, or that a check gave no warning."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from .checks import CHECK
from .clauses import clauses
from .finder import own_passages
from .patterns import Cue, either, words
from .stance import affirms, is_of_the_past
from .verification import Checked, read_verification

Blemish = Literal["skips", "warnings"]

_NO = (
    words("no, zero, 0, without(?: any)?") + r" (?:(?:failures|errors|failed|skips|warnings),? (?:or )?){0,2}"
)
# "No tests were skipped or weakened" tells of the diff.
_ENDS = r"(?=[.!]?$|[);|]| \|| in \d|(?:,| and| or) (?:no |0 |zero |none )?(?:fail|error|warn|skip))"
_CUES: dict[Blemish, Cue] = {
    "skips": Cue(
        either(words("none(?: of them)?, nothing") + " ", rf"{_NO}(?:tests? )?")
        + rf"(?:(?:was|were|is|are) )?(?:skipped(?: tests)?|skips){_ENDS}",
        needs="skip",
    ),
    "warnings": Cue(
        rf"{_NO}(?:{CHECK} )?warnings(?:{_ENDS}|(?= from (?:the )?{CHECK}[.!]?$))", needs="warnings"
    ),
}
_WARN = ("lint", "types", "build")
_LOOKS_BACK = 3


class Denial(NamedTuple):
    of: Blemish
    text: str
    check: Checked


def denials(summary: str) -> Iterator[Denial]:
    for passage in own_passages(summary):
        parts = clauses(summary, passage.start, passage.end)
        for at, clause in enumerate(parts):
            for blemish, cue in _CUES.items():
                if clause.governed or not affirms(cue, clause.said) or is_of_the_past(clause.said):
                    continue
                has_no_subject = cue.opens(clause.said.removeprefix("there were "))
                for first in reversed(parts[max(0, at - _LOOKS_BACK * has_no_subject) : at + 1]):
                    text = summary[first.start : clause.end]
                    *_, subject = named = read_verification(text)
                    if blemish == "warnings":
                        yield from (Denial(blemish, text, each) for each in named if each.family in _WARN)
                    if subject.family == "tests":
                        yield Denial(blemish, text, subject)
                    if subject.family != "any":
                        break
