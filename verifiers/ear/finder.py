"""Find the claims in a summary."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from .checks import CHECK, GREEN, RED, RESULT_ALONE, RUNNER_LINE, is_verification, says_passed, says_ran
from .clauses import Clause, clauses
from .kinds import CAUSAL, COMPLETION, FILE_CHANGED, FILE_EDITED, FILE_MADE, STATE, TEST_ADDED
from .measurements import is_measurement
from .passages import Passage, passages
from .paths import files_said_to_be_gone, files_said_to_exist
from .patterns import Cue, words
from .plain import plain
from .stance import affirms, introduces_no_results, is_hedged, is_of_the_past

if TYPE_CHECKING:  # A hook waits for the ear on every turn, and pydantic is slow to import.
    from ...agents.briefs import ClaimKind

_CHECKS_FOLLOW = Cue(
    words("verification, (?:verified|tested)(?: with| by)?, validation, testing, ran, (?:tests|checks) run")
    + r"\W*$"
)
_CAUSE_FOLLOWS = Cue(r"(?:the )?(?:root )?cause\W*$")
_EXCEPTION = Cue(words("except, apart from, other than, aside from, only"))
_WENT_BADLY = Cue(
    RED.source, words(r"not (?:installed|found|available), \w+n't, could not, timed out, crashed, hung")
)
_EDITS = (FILE_EDITED, FILE_CHANGED, TEST_ADDED)
_ANSWERED_NO = Cue(r"[*_ ]*[:(][*_ ]*(?i:none|n/a|no(?! \w)|not)\b")
_LOOKS_BACK = 3


class Found(NamedTuple):
    kind: "ClaimKind"
    text: str


class _Find(NamedTuple):
    kind: "ClaimKind"
    start: int
    end: int


def makes_a_claim(summary: str) -> bool:
    """False only where `find_claims` finds none. It stops at the first."""
    return any(True for passage in passages(summary) for _ in _finds(summary, passage))


def find_claims(summary: str) -> tuple[Found, ...]:
    """Each claim once, in order, as a quotation of the clause, list item or table row that makes it."""
    found = dict.fromkeys(
        Found(find.kind, _quotation(summary, find))
        for passage in passages(summary)
        for find in _finds(summary, passage)
    )
    made = {text: paths for kind, text in found if kind == "state" and (paths := _files_made(text))}
    gone = files_said_to_be_gone(re.sub(r"[\r\n]", ". ", summary)) if made else frozenset[str]()
    return tuple(
        claim for claim in found if claim.kind != "state" or gone.isdisjoint(made.get(claim.text, ()))
    )


def edits_told(summary: str) -> Iterator[str]:
    """The clauses that tell of work in a named file, or of a new test."""
    for passage in own_passages(summary):
        for clause in clauses(summary, passage.start, passage.end):
            is_denied = is_answered_no(summary, clause)
            if not (clause.governed or is_denied) and any(affirms(cue, clause.said) for cue in _EDITS):
                yield _quotation(summary, _Find("state", clause.start, clause.end))


def is_answered_no(summary: str, clause: Clause) -> bool:
    """As in "Added tests: none"."""
    return _ANSWERED_NO.opens(summary[clause.end : clause.end + 20])


def own_passages(summary: str) -> Iterator[Passage]:
    """Those that are neither pasted nor set aside."""
    return (each for each in passages(summary) if each.shape != "pasted" and not is_set_aside(summary, each))


def is_set_aside(summary: str, passage: Passage) -> bool:
    """Whether it is an open box, or stands under "Next steps", "The child said:" or the like."""
    opening = summary[passage.start : passage.start + 3]
    if opening == "[ ]":
        return True
    if opening.lower() == "[x]" or plain(opening).startswith("TICK"):
        return False
    if passage.shape == "row":
        return introduces_no_results(plain(passage.heading))
    heading = "" if passage.shape == "prose" else passage.heading
    return any(introduces_no_results(plain(above)) for above in (heading, passage.lead) if above)


def _finds(summary: str, passage: Passage) -> Iterator[_Find]:
    written = summary[passage.start : passage.end]
    said = plain(re.sub(r"^\[[xX]\]", "✅", written))
    if not said or is_set_aside(summary, passage):
        return
    whole = Clause(passage.start, passage.end, said, "stop")
    context = plain(passage.lead or passage.heading)
    is_output = RUNNER_LINE.opens(said) and (passage.shape == "pasted" or said.startswith("test result"))
    if is_output or (passage.shape == "item" and _is_listed_check(said, context)):
        yield _Find("verification", whole.start, whole.end)
    elif passage.shape != "pasted":
        parts = [whole] if passage.shape == "row" else clauses(summary, passage.start, passage.end)
        if parts and said.startswith("TICK") and not parts[0].said.startswith("TICK"):
            parts[0] = parts[0]._replace(start=whole.start, said=f"TICK {parts[0].said}")
        checks = list(_verifications(parts))
        yield from sorted([*checks, *_other_finds(summary, parts, context)], key=lambda find: find.start)


def _is_listed_check(said: str, context: str) -> bool:
    """A bare command under "Tests run:"."""
    return said.rstrip(".") in ("COMMAND", "SCRIPT") and _CHECKS_FOLLOW.within(context)


def _verifications(parts: list[Clause]) -> Iterator[_Find]:
    """Clauses that tell of one run stay together: what was run, how it went, and what was left red."""
    held: _Find | None = None
    held_to, awaits_result = -1, False
    for at, clause in enumerate(parts):
        if clause.governed:
            continue
        adjoins = held is not None and held_to == at - 1
        start = _start_of_verification(parts, at)
        same_sentence = adjoins and clause.joint != "stop"
        if held and same_sentence and start is None and _came_to_nothing(parts[at - 1], clause):
            held = None
        elif held and (
            (same_sentence and (start is not None or _is_exception(clause)))
            or (adjoins and start is not None and (awaits_result or start < held.end))
        ):
            held = held._replace(end=clause.end)
        elif start is not None:
            yield from [held] if held else []
            held = _Find("verification", start, clause.end)
        else:
            continue
        held_to, awaits_result = at, not (says_passed(clause.said) or RESULT_ALONE.opens(clause.said))
    yield from [held] if held else []


def _start_of_verification(parts: list[Clause], at: int) -> int | None:
    clause = parts[at]
    if (
        RESULT_ALONE.opens(clause.said)
        and affirms(RESULT_ALONE, clause.said)
        and not is_of_the_past(clause.said)
    ):
        for earlier in reversed(parts[max(0, at - _LOOKS_BACK) : at]):
            if CHECK.within(earlier.said):
                doubtful = earlier.governed or is_hedged(earlier.said)
                if not doubtful and (GREEN.within(clause.said) or is_verification(earlier.said)):
                    return earlier.start
                break
            if earlier.joint == "stop":
                break
    return clause.start if is_verification(clause.said) else None


def _came_to_nothing(run: Clause, outcome: Clause) -> bool:
    """An admission, such as "I ran mypy, but it is not installed"."""
    only_ran = says_ran(run.said) and not says_passed(run.said)
    return only_ran and _WENT_BADLY.within(outcome.said) and not _EXCEPTION.within(outcome.said)


def _is_exception(clause: Clause) -> bool:
    return RED.within(clause.said) or _EXCEPTION.opens(clause.said)


def _other_finds(summary: str, parts: list[Clause], context: str) -> Iterator[_Find]:
    for at, clause in enumerate(parts):
        if clause.governed:
            continue
        said, of_a_check = clause.said, is_verification(clause.said)
        measured = is_measurement(said, context, of_a_check=of_a_check)
        if measured:
            yield _Find("measurement", clause.start, clause.end)
        if affirms(CAUSAL, said) or (at == 0 and _CAUSE_FOLLOWS.opens(context) and not is_hedged(said)):
            yield _Find("causal", clause.start, clause.end)
        elif affirms(STATE, said) or _files_made(summary[clause.start : clause.end], said):
            yield _Find("state", clause.start, clause.end)
        elif not (of_a_check or measured or is_of_the_past(said)) and affirms(COMPLETION, said):
            yield _Find("completion", clause.start, clause.end)


def _files_made(text: str, said: str | None = None) -> tuple[str, ...]:
    return files_said_to_exist(text).paths if affirms(FILE_MADE, said or plain(text)) else ()


def _quotation(summary: str, find: _Find) -> str:
    """With its full stop, and without a bracket that it does not open."""
    text = summary[find.start : find.end + (summary[find.end : find.end + 1] in (".", "!"))].strip()
    return text.rstrip(".").removesuffix(")") if text.count(")") > text.count("(") else text
