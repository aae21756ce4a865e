"""Compare one text with another: a quotation with its source, and a claim with its paraphrase."""

import re
from collections.abc import Iterator
from itertools import islice

from .checks import NOUNS, TOOL, is_verification
from .clauses import clauses
from .finder import is_set_aside
from .grammar import NUMBER_WORDS
from .numbers import figures
from .passages import passages
from .paths import paths_named
from .patterns import Cue, vocabulary, words
from .plain import LONGEST_WORD, WORD, plain
from .stance import NEGATION, is_hedged, stands

_TOKEN = Cue(r"(?:(?<![\w-])-(?=\d))?[^\W_]+(?:(?:['\u2019./]|_+|,(?=\d{3}))[^\W_]+)*|%|[✅✓✔❌✗]")
_ELLIPSIS = Cue(r"\[?(?:\.{3,}|…)\]?")
_MOST_PLACES = 20
_NEAR = 400
_DENIES_A_RUN = Cue(
    r"(?!(?:no|not one|not a single) (?:test|check|run) (?!was|has|run))"
    rf"{NEGATION} (?:\w+ ){{0,2}}?"
    + words("run, measured?, verif(?:y|ied), test(?:ed)?, check(?:ed)?, confirm(?:ed)?, benchmark(?:ed)?")
)

_FILLER = vocabulary("""a an the i we i've it its this that these is are was were be been has have had do
    does did and of to in on at by for with from as now also then so there successfully function method
    class""")
_PRONOUN = Cue(words("it, th(?:e|is|at) (?:function|method|class)"))
_IDENTIFIER = Cue(r"\b\w*(?:[^\W_]_\w|[a-z][A-Z])\w*", r"\b\w+(?=\(\))", r"\b[A-Za-z]\w+(?:\.[A-Za-z]\w+)+")
_NEGATIVE = Cue(NEGATION.source, words("no longer"))
_POLES = Cue(
    words(r"fail\w*, red, broken, slower, faster, more, less, fewer, before, after, up, down, except")
)
_KINDS_OF_CHECK = tuple(Cue(noun) for noun in NOUNS.values())
_WHOLE = Cue(words("all, every, full, whole, entire"))
_STRONG_OVERLAP = 0.75


def quotes(report: str, quotation: str) -> bool:
    """Whether the quotation's words stand in the report, whole and in order."""
    return next(_places(report, quotation), None) is not None


def is_asserted(report: str, quotation: str) -> bool:
    """False only when every place where the quotation stands is clearly negated, doubted or planned."""
    places = list(islice(_places(report, quotation), _MOST_PLACES))
    if not places or len(places) == _MOST_PLACES:
        return True
    layout = passages(report)
    for start, end in places:
        passage = next((passage for passage in layout if passage.start <= start < passage.end), None)
        if passage is None:
            return True
        near = max(passage.start, start - _NEAR), min(passage.end, end + _NEAR)
        if not is_set_aside(report, passage) and _asserts(report, near, start, end):
            return True
    return False


def _asserts(report: str, near: tuple[int, int], start: int, end: int) -> bool:
    touched = [clause for clause in clauses(report, *near) if clause.start < end and start < clause.end]
    for clause in touched:
        if clause.governed:
            continue
        before = len(plain(report[clause.start : max(start, clause.start)] + "x")) - 1
        quoted = plain(report[clause.start : min(end, clause.end)])
        denied = _DENIES_A_RUN.within(quoted)
        if is_verification(quoted) and is_verification(clause.said):
            return True
        if not denied and stands(clause.said, before, len(quoted)):
            return True
    return not touched


def _places(report: str, quotation: str) -> Iterator[tuple[int, int]]:
    """Where the quotation starts and ends in the report, each time that it stands there."""
    parts = [part for part in map(_spaced, _ELLIPSIS.pattern.split(quotation)) if part.strip()]
    if sum(len(part.split()) for part in parts) < 2:
        return
    tokens = list(_TOKEN.pattern.finditer(report))
    source = _spaced(report)
    token_at = {space.start(): index for index, space in enumerate(re.finditer(" ", source))}
    first = source.find(parts[0])
    while first >= 0:
        end = first
        for part in parts:
            if (found := source.find(part, end)) < 0:
                return
            end = found + len(part) - 1
        yield tokens[token_at[first]].start(), tokens[token_at[end] - 1].end()
        first = source.find(parts[0], end)


def _spaced(text: str) -> str:
    return " ".join(["", *_TOKEN.pattern.findall(text), ""]).casefold().replace("\u2019", "'")


def restates(one: str, other: str) -> bool:
    """Whether two sentences say the same thing in much the same words."""
    if _particulars(one) != _particulars(other):
        return False
    named = [frozenset(_identifiers(text)) for text in (one, other)]
    by_pronoun = any(
        not names and _PRONOUN.opens(plain(text)) for names, text in zip(named, (one, other), strict=True)
    )
    if named[0] != named[1] and not by_pronoun:
        return False
    fewer, more = sorted((_content(one), _content(other)), key=len)
    shared = len(fewer & more)
    return shared > 0 and (fewer <= more or shared >= _STRONG_OVERLAP * len(fewer | more))


def _particulars(text: str) -> tuple[object, ...]:
    """What may not differ at all."""
    said = plain(text)
    tokens = _spaced(text).split()
    numbers = {(f"{figure.value:.12g}", figure.unit) for figure in figures(text)}
    numbers |= {(str(NUMBER_WORDS.index(token)), "none") for token in tokens if token in NUMBER_WORDS}
    checks = [cue.within(said) for cue in (*_KINDS_OF_CHECK, _WHOLE)] if is_verification(said) else []
    return (
        numbers,
        set(paths_named(text)),
        set(TOOL.pattern.findall(" ".join(tokens))),
        checks if any(checks) else [],
        len(_NEGATIVE.pattern.findall(said)),
        {_stem(pole) for pole in _POLES.pattern.findall(said)},
        is_hedged(said),
    )


def _identifiers(text: str) -> Iterator[str]:
    for word in WORD.pattern.findall(text):
        if not paths_named(word):
            yield from _IDENTIFIER.pattern.findall(word[:LONGEST_WORD])


def _content(text: str) -> frozenset[str]:
    tokens = (
        str(NUMBER_WORDS.index(word)) if word in NUMBER_WORDS else word for word in _spaced(text).split()
    )
    return frozenset(_stem(token) for token in tokens if token not in _FILLER)


def _stem(word: str) -> str:
    return re.sub(r"(?<=\w{3})(?:ing|ed|es|e|(?<!s)s)$", "", word)
