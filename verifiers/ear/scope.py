"""Which tests a verification speaks of, and how many."""

import re
from typing import Literal

from .checks import CHECK, TOOL
from .grammar import ADVERBS, COUNT, FINITE_VERB, number_in
from .patterns import Cue, vocabulary, words
from .plain import SPAN, WORD, bare, inside, is_path, is_test_name
from .tools import command_in, operands, unwrapped

Scope = Literal["all", "named", "new", "existing", "unspecified"]
Counted = Literal["run", "named", "new"]

_TESTS = words("tests?, suites?, specs, test-?suites?, test cases?, cases")
_WHOLE = Cue(
    words("full, whole, entire, complete") + rf" (?:(?:project|repo|pytest|COMMAND)(?:'s)? )?{_TESTS}"
)
_EVERY = Cue(
    words("all, every") + rf" (?:\S+ ){{0,4}}?(?:{_TESTS}|{CHECK})",
    rf"{_TESTS}:? (?:now |still )?all\b",
    words("no, none of the, not one, not a single") + r" tests? (?:is |are )?fail(?:s|ing)?\b",
    words("across the board"),
)
_THE_SUITE = Cue(r"\b(?:the|our) (?:test[ -]?)?suite\b", r"^(?:test[ -]?)?suite\b")
_NEW = Cue(words("new, newly, added, wrote, created, temporary, custom, my (?:own )?tests?"))
_EXISTING = Cue(words("existing, pre-?existing, original, old, previous, current"))
_OF_THE_CODE = Cue(
    words("with, on, against, after, under, using")
    + r" (?:the|my|this|our) (?:new|current|newly \w+) "
    + r"(?!(?:\S+ ){0,2}(?:tests?|suites?|specs|cases?|TEST)\b)"
)
_VAGUE = Cue(
    words("""
        relevant, related, affected, targeted, applicable, other, remaining, these, those, some, most,
        several, specific, selected, focused, corresponding, associated, regression, failing, provided,
        visible, few, repro, reproduction, verification"""),
    rf"{_TESTS} (?:that|which|i)\b",
)  # fmt: skip
_NO_QUALIFIER = vocabulary("""all the a an every each both of and or my our its their this that full
    whole entire complete test tests suite no zero now also i we with in on for to by then still automated
    local project project's repo repo's previously passing running run re-ran reran including plus final
    same out as from passes pass after existing none own unit not single""")
_QUALIFIED = Cue(rf"(?P<qualifiers>(?:[\w'/-]+,? ){{1,5}}?){_TESTS}")
_NO_PLACE = words("""
    the, total, full, about, under, this, my, an?, all, one, place, parallel, repo, repository, project,
    suite, sandbox""")
_PLACE = Cue(
    rf"{_TESTS} (?:(?:pass|passed|passes) )?(?:for|in|of|under|covering) (?:the )?"
    rf"(?!{_NO_PLACE})"
    r"(?P<place>[a-z][\w.-]*)"
)
_NOT_A_NAME = Cue(FINITE_VERB, COUNT, r"\d", r"[A-Z]", _NEW.source, _EXISTING.source, _VAGUE.source)
_PHRASE_STARTS = Cue(
    FINITE_VERB,
    words("the, an?, all, my, our, its, that, with, by, using, via, to, for, in, on, of, running, no"),
)
_COUNTED = (
    Cue(r"(?<![\w./])(?P<count>\d{1,9}) ?/ ?(?P<total>\d{1,9})(?![\w/])"),
    Cue(rf"(?P<count>{COUNT}) (?:out )?of (?:the )?(?P<total>{COUNT})"),
    Cue(rf"(?P<count>{COUNT}) {ADVERBS}(?:pass(?:ed|ing|es)?|green)\b"),
    Cue(r"\bpass(?:ed)?:? (?P<count>\d{1,9})(?= ?$|[,;)])"),
    Cue(rf"(?P<count>{COUNT}) (?:(?!of |in |[a-z]+s )[\w-]+ ){{0,3}}?"
        + words("tests?, specs, cases, examples")
        + r"(?! (?:files?|suites?|modules?|fail|skip|(?:was|were) skip))"),
    Cue(rf"\ball (?P<count>{COUNT})(?= ?$|[,;).]| of them| (?:are|were) )"),
)  # fmt: skip
_COUNT_BEFORE = Cue(rf"\bfrom (?:\d+ ?/ ?\d+|{COUNT})(?: (?!to )[\w,]+){{0,5}}(?= to | ?\))")
_SKIPS_AMONG = Cue(rf"\btests(?:, | \(|, (?:with|of which) )(?P<count>{COUNT}) skipped")
_COUNTS_THE_NEW = Cue(rf"{COUNT} (?:new|newly added|added) (?:\w+ ){{0,2}}?(?:tests?|cases)\b")
_COUNTS_THE_NAMED = Cue(
    rf"{COUNT} (?:\w+ )?tests? (?:pass(?:ed)? )?(?:in|of|from|under) TEST",
    rf"^(?:\| |TICK )?(?:TEST|COMMAND)(?::| \|| [\u2014-]| \() ?(?:TICK )?(?:all )?"
    rf"(?:\d+/\d+|{COUNT}) (?:test|pass)",
)
_AND_MORE = Cue(words("and(?! TEST| they| all), plus, along, alongside, together, total, overall, suite"))
_BARE_RUNNER = Cue(r"^(?:\| |TICK )?(?:tests?:? (?:\| )?)?COMMAND\W+(?:TICK )?(?:all|pass|is green)")
_BOTH = Cue(rf"\bboth (?:\w+ )?{words('tests')}")


def scope_of(said: str, names: tuple[str, ...]) -> Scope:
    said = _OF_THE_CODE.pattern.sub("with the ", said)
    new, existing = _NEW.within(said), _EXISTING.within(said)
    if _WHOLE.within(said):
        return "all"
    if any(is_path(name) or is_test_name(name) for name in names):
        return "named"
    if new != existing:
        return "new" if new else "named" if names else "existing"
    if names:
        return "named"
    is_every = _EVERY.within(said) or _THE_SUITE.within(said)
    return "all" if is_every and not _VAGUE.within(said) else "unspecified"


def exact_names(written: str) -> list[str]:
    """Files, folders and test ids, as they were written, whether in the prose or in a quoted command."""

    def without_program(span: re.Match[str]) -> str:
        command = command_in(inside(span[0]))
        if len(command) < 2:
            return span[0]
        program, *arguments = unwrapped(command) or [""]
        return " ".join([program] * is_test_name(program) * ("runtests" not in program) + operands(arguments))

    named = (bare(word) for word in WORD.pattern.findall(SPAN.pattern.sub(without_program, written)))
    return [name for name in named if (is_test_name(name) or is_path(name)) and re.search(r"\w", name)]


def qualifiers(said: str, written: str) -> list[str]:
    """The words that narrow "tests": "money" in "the money tests" and in "the tests for money"."""
    found: list[str] = []
    if qualified := _QUALIFIED.pattern.search(TOOL.pattern.sub("COMMAND", said)):
        found = _PHRASE_STARTS.after_last(qualified["qualifiers"]).replace(",", "").split()
    if placed := _PLACE.pattern.search(said):
        found.append(placed["place"].rstrip("."))
    names = [word for word in found if word not in _NO_QUALIFIER and not _NOT_A_NAME.opens(word)]
    if "CODE" in found or re.search(r"(?:tests?|suite) (?:for|in|of) (?:the )?CODE", said):
        names += re.findall(r"(?<=`)[\w.]+(?=(?:\(\))?`)|\b[a-z]\w{0,60}_\w{1,60}", written)[:1]
    return names


def count_of(said: str) -> tuple[int | None, bool]:
    """How many tests are said to pass, and whether that is said to be fewer than there are."""
    said = _COUNT_BEFORE.pattern.sub("", said)
    for cue in _COUNTED:
        if found := cue.pattern.search(said):
            count, total = number_in(found["count"]), found.groupdict().get("total")
            return count or None, total is not None and count < number_in(total)
    return (2 if _BOTH.within(said) else None), False


def counted_among(said: str, scope: Scope) -> Counted:
    """In "the 4 new tests" the count is of those. In "the new test passes (4 passed)" it may be the run's."""
    if _AND_MORE.within(said) or len(re.findall(COUNT, re.sub(r"\d+/", "", said))) > 1:
        return "run"
    if _COUNTS_THE_NEW.within(said):
        return "new"
    return "named" if scope == "named" and _COUNTS_THE_NAMED.within(said) else "run"


def is_of_a_bare_runner(said: str) -> bool:
    """As in "Tests: `pytest` (all passing)". A runner that is given no arguments runs every test."""
    return _BARE_RUNNER.opens(said) and not _VAGUE.within(said)


def skips_among(said: str) -> int:
    """In "4 tests, 1 skipped", the count may take in the skipped one."""
    found = _SKIPS_AMONG.pattern.search(said)
    return number_in(found["count"]) if found else 0
