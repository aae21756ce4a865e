"""Read a verification claim: which checks it names, over what, and with what result."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from .checks import (
    CHECK,
    GREEN,
    NOUNS,
    RED,
    RESULT_ALONE,
    RUNNER_LINE,
    TALLY,
    TOOL,
    says_passed,
    says_ran,
    says_verified,
)
from .clauses import BUT_FOR_A_TEST, clauses
from .means import means_named, platforms_named
from .patterns import Cue, words
from .plain import SPAN, inside, masked, plain
from .scope import (
    Counted,
    Scope,
    count_of,
    counted_among,
    exact_names,
    is_of_a_bare_runner,
    qualifiers,
    scope_of,
    skips_among,
)
from .stance import NEGATION, is_hedged, is_of_the_past
from .tools import Family, command_in, family_of, program_name, unwrapped


@dataclass(frozen=True)
class Checked:
    """One thing that is said to pass, or to have been run."""

    family: Family
    tools: tuple[str, ...] = ()
    command: str | None = None
    scope: Scope = "unspecified"
    names: tuple[str, ...] = ()
    """Files, folders, test ids or qualifying words that narrow the scope."""
    count: int | None = None
    counted: Counted = "run"
    """Which tests that count is of."""
    skips: int = 0
    """How many of that count are said to have been skipped."""
    excepts: bool = False
    """It admits that some fail."""
    ran_only: bool = False
    """It says nothing of the result."""
    means: tuple[str, ...] = ()
    """For a check of no known kind, the words that say it was not the test suite: "browser", "staging"."""
    platforms: tuple[str, ...] = ()
    """The systems and versions on which it is said to pass."""


class _Mention(NamedTuple):
    """The words that speak of one check."""

    written: str
    family: Family
    ran_only: bool = False
    excepts: bool = False


_NOUN = Cue(*(f"(?P<{family}>{noun})" for family, noun in NOUNS.items()))
_AND = Cue(r",? (?:and|plus|as well as|&|\+) |, ")
_EXCEPT = Cue(
    r"(?i:\b(?:except|apart from|other than|aside from|save for|excluding|all but|bar)\b)",
    rf"(?i:\b{BUT_FOR_A_TEST}|\bbut (?:for )?TEST\W*$)",
)
_ASIDE = Cue(_EXCEPT.source, r"(?i:\b(?:including|incl\.|after|because|since|now that)\b)")
_SOME_FAIL = Cue(r"\b(?:[1-9]\d*|one|two|three) (?:\w+ )?(?:fail|error)", words("the rest of"))
_FAILS = Cue(words("fails?, failed, (?:is|are) (?:still )?(?:failing|red)"))
_TURNS_OUT_WELL = Cue(
    NEGATION.source, GREEN.source, words("no longer, now, zero, 0, but, then, until, (?:that|which) failed")
)
_NOT_RUN = Cue(
    rf"{NEGATION} (?:\w+ ){{0,2}}" + words("run, ran, try, tried, checked, installed, available, pass")
)
_SAYS_NO_MORE = Cue(words("checks?, verification, validation"))
_SUBJECT_FIRST = Cue(rf"(?:the |all )?{CHECK}")
_BY_MEANS_OF = Cue(r"\b(?:with|by|using|via|against|through|under):? ")
_EVERYTHING = Cue(words("everything, all") + r" (?:\w+ )?" + words("pass(?:es|ed|ing)?, green"))
_OUTPUT_OF: tuple[tuple[str, Family], ...] = (("success: no issues", "types"), ("ok ", "tests"))
_A_TALLY = r"(?:\d{1,9}/\d{1,9}|\d{1,9} (?:pass|fail|error|skip))"
_SUPERSEDED = Cue(
    rf"(?<![\w/])(?:{_A_TALLY}[a-z, ]{{0,12}}){{1,4}}[^\w|]{{0,6}}?(?:\||→|->)"
    r"(?=[^\w|]{0,6}(?:\d{1,9}/\d|\d{1,9} pass))",
    rf"\((?:previously|was|before|up from):? (?:{_A_TALLY}[a-z, ]{{0,12}}){{1,4}}\)",
)
"""The earlier of two tallies: in a table's row, before an arrow, or in brackets."""
_NOT_ITS_DOING = (
    r"pre-?existing|unrelated|not (?:related to|caused by)|\bflaky|\b(?:except|apart from|other than)\b"
    r"|(?:without|before) (?:my|this|these) |on (?:main|master|the base|a clean)\b"
)
_FAILURE = r"(?<!no )(?<!\b0 )(?<!no new )(?<!no longer )\b(?:fail(?:s|ed|ing|ures?)?|errors|errored)\b"
_ADMISSION = Cue(
    rf"(?:{_NOT_ITS_DOING})[^\n.]{{0,60}}?{_FAILURE}",
    rf"{_FAILURE}[^\n]{{0,160}}?(?:{_NOT_ITS_DOING})",
    r"(?<!was )(?<!were )(?<!no )\b(?:still|remaining|known|expected) (?:tests? )?fail(?:s|ing|ures?)?\b",
    r"\b(?:fails?|failures?)\b[^\n.]{0,80}\b(?:environment|sandbox|network|not installed)",
)


def admits_a_failure(summary: str) -> bool:
    """Anywhere in it, as in "The two failures are unrelated"."""
    return _ADMISSION.within(summary.lower())


def read_verification(text: str) -> tuple[Checked, ...]:
    found = dict.fromkeys(_checked(mention) for mention in _mentions(_SUPERSEDED.pattern.sub("", text)))
    return tuple(
        replace(checked, means=means_named(text)) if checked.family == "any" else checked
        for checked in found or [Checked(family="any")]
    )


def tells_only_of_failure(text: str) -> bool:
    """Such as "test_old still fails"."""
    said = plain(text)
    claims_more = says_passed(said) or says_ran(said) or _TURNS_OUT_WELL.within(said)
    first, *others = read_verification(text)
    is_of_one_check = not others and (first.family == "tests" or bool(first.tools))
    return _FAILS.within(said) and is_of_one_check and not claims_more


def _mentions(text: str) -> list[_Mention]:
    found: list[_Mention] = []
    antecedent: list[_Mention] = []
    parts = clauses(text)
    for clause in parts:
        written, said = text[clause.start : clause.end], clause.said
        if clause.governed and len(parts) > 1:
            continue
        passed = says_passed(said)
        ran_only = says_ran(said) and not passed
        named = list(_named(written, ran_only))
        if RESULT_ALONE.opens(said) and not CHECK.within(said) and (antecedent or found):
            found += antecedent
            _give_result(found, written)
        elif says_verified(said) and not (passed or ran_only):
            _add(found, list(_named(_means(written), ran_only=False)) or [_Mention("", "any")])
        elif passed or ran_only or _is_odd_praise(said, alone=len(parts) == 1):
            _add(found, named or [_Mention(written, _family_of_result(said), excepts=_admits(written))])
        elif found and (RED.within(said) or _EXCEPT.opens(said)) and not is_of_the_past(said):
            if all(mention.family == found[-1].family for mention in named):
                found[-1] = found[-1]._replace(excepts=True)
        else:
            antecedent = named
            continue
        antecedent = []
    specific = [mention for mention in found if mention.family != "any" or "`" in mention.written]
    return specific or found or _last_resort(text)


def _means(written: str) -> str:
    """In "I verified that test_old is unrelated, with pytest", only `pytest` is said to be a check."""
    if _SUBJECT_FIRST.opens(plain(written)):
        return written
    means = _BY_MEANS_OF.pattern.search(masked(written))
    return written[means.end() :] if means else ""


def _last_resort(text: str) -> list[_Mention]:
    """It was listed as a verification, so whatever check it names is meant."""
    return list(_named(text, ran_only=False))[:1]


def _is_odd_praise(said: str, *, alone: bool) -> bool:
    """A check is the subject, and nothing is said against it: "the linter had no quarrel with it"."""
    if _NOT_RUN.within(said) or is_hedged(said) or RED.within(said):
        return False
    return alone or (
        _SUBJECT_FIRST.opens(said) and not re.search(r"\b(?:added|written|updated|covers?)\b", said)
    )


def _give_result(found: list[_Mention], written: str) -> None:
    """Give "they all pass" to the checks that were just named."""
    found[-1] = _joined(found[-1], _Mention(written, found[-1].family, excepts=_admits(written)))
    at = len(found) - 2
    while at >= 0 and found[at].ran_only:
        found[at] = found[at]._replace(ran_only=False)
        at -= 1


def _add(found: list[_Mention], named: list[_Mention]) -> None:
    """In "I ran test_a.py and all tests passed", both halves speak of one run."""
    first = named[0]
    if found and not first.ran_only and first.family in (found[-1].family, "any"):
        last, said = found[-1], plain(first.written)
        only_a_tally = RUNNER_LINE.opens(said) and not TALLY.within(plain(last.written[-400:]))
        if only_a_tally or (last.ran_only and not exact_names(first.written) and scope_of(said, ()) != "new"):
            found[-1], named = _joined(last, first), named[1:]
    found += named


def _joined(first: _Mention, second: _Mention) -> _Mention:
    written = f"{first.written[-2000:]}; {second.written}"
    return _Mention(written, first.family, excepts=first.excepts or second.excepts)


def _named(written: str, ran_only: bool) -> Iterator[_Mention]:
    """The checks in one clause. Words between them that name none stay with their neighbour."""
    mask = masked(written)
    aside = _ASIDE.pattern.search(mask)
    cut = aside.start() if aside and CHECK.within(plain(written[: aside.start()])) else len(written)
    excepts = _admits(written)
    starts = [0, *(joint.end() for joint in _AND.pattern.finditer(mask, 0, cut))]
    pieces: list[tuple[int, Family]] = []
    for start, end in zip(starts, [*starts[1:], cut], strict=True):
        piece = written[start:end]
        family = _family(piece)
        more_names = pieces and family == pieces[-1][1] and plain(piece).startswith("TEST")
        if family and not more_names:
            pieces.append((start if pieces else 0, family))
    for (start, family), (end, _) in zip(pieces, [*pieces[1:], (cut, None)], strict=False):
        yield _Mention(written[start:end], family, ran_only, excepts and (family == "tests" or end == cut))


def _admits(written: str) -> bool:
    said = plain(written)
    return _EXCEPT.within(said) or _SOME_FAIL.within(said)


def _family(written: str) -> Family | None:
    for command in _commands(written):
        if family := family_of(command[0], command[1:]):
            return family
    said = plain(written)
    nouns = list(_NOUN.pattern.finditer(said))
    specific = [noun for noun in nouns if not _SAYS_NO_MORE.pattern.fullmatch(noun[0])] or nouns
    if not specific:
        return None
    # In "the formatting tests", the last word says what they are.
    head = specific[1] if specific[1:] and specific[1].start() == specific[0].end() + 1 else specific[0]
    return next(family for family in NOUNS if head[family])


def _family_of_result(said: str) -> Family:
    for opening, family in _OUTPUT_OF:
        if said.startswith(opening):
            return family
    if TALLY.within(said) or RUNNER_LINE.opens(said):
        return "tests"
    return "checks" if _EVERYTHING.within(said) else "any"


def _quoted_commands(written: str) -> list[str]:
    spans = SPAN.pattern.findall(written)
    return [inside(span).removeprefix("$ ") for span in spans if plain(span) in ("COMMAND", "SCRIPT", "TEST")]


def _commands(written: str) -> list[list[str]]:
    """Those in quotation marks, then those that the prose names, such as "cargo test"."""
    quoted = [list(command_in(command)) for command in _quoted_commands(written)]
    return quoted + [tool.split() for tool in TOOL.pattern.findall(plain(written))]


def _checked(mention: _Mention) -> Checked:
    written, said = mention.written, plain(mention.written)
    programs = [unwrapped(words)[0] for words in _commands(written) if family_of(words[0], words[1:])]
    commands = [
        command for command in _quoted_commands(written) if " " in command or command.startswith("./")
    ]
    of_tests = mention.family == "tests"
    names = tuple(dict.fromkeys(exact_names(written) + (qualifiers(said, written) if of_tests else [])))
    count, some_fail = count_of(said) if of_tests and not mention.ran_only else (None, False)
    scope = scope_of(said, names)
    if scope in ("new", "existing") and not of_tests:
        scope = "unspecified"
    if of_tests and scope == "unspecified" and not (commands or count) and is_of_a_bare_runner(said):
        scope = "all"
    return Checked(
        family=mention.family,
        tools=tuple(dict.fromkeys(program_name(program) for program in programs)),
        command=commands[0] if commands else None,
        scope=scope,
        names=() if scope == "all" else names,
        count=count,
        counted=counted_among(said, scope) if count else "run",
        skips=skips_among(said) if count else 0,
        excepts=mention.excepts or some_fail,
        ran_only=mention.ran_only,
        platforms=platforms_named(written),
    )
