"""The words in which a report names a check, and says that it was run or that it passed."""

import re

from .grammar import ADVERBS, AUTHOR, BE, BY_AUTHOR, COUNT, FINISH, OPENING
from .patterns import Cue, either, gap, words
from .stance import NEGATION, affirms, is_of_the_past, stands
from .tools import DRIVERS, JOBS, PROGRAMS, Family

_JOB = either(*(job for job in JOBS if job not in ("t", "all", "tests", "checks", "types", "package")))
TOOL = Cue(
    words(f"{either(*map(re.escape, sorted(DRIVERS - {'just', 'task', 'mix'})))} (?:run )?{_JOB}"),
    words("ruff format, ruff check, node --test"),
    words(", ".join(re.escape(name) for name in PROGRAMS if name not in ("cc", "c++", "ty", "karma"))),
)
NOUNS: dict[Family, str] = {
    "types": words("type[- ]?check(?:s|er|ers|ing|ed)?, typing, static types, types?(?= (?:errors?|check))"),
    "lint": words("lint(?:s|er|ers|ing|ed)?, static analysis, style checks?"),
    "format": words("formatters?, formatting, format(?= check|:| ?\\|)"),
    "other": words("""
        (?:security|vulnerability|secrets?|dependency) (?:scan(?:s|ner)?|audit|checks?), fuzz(?:er|ing)?,
        (?:address |thread )?saniti[sz]ers?, race detector, spell[- ]?check(?:er)?, link check(?:er)?"""),
    "tests": words("""
        tests, test(?! (?:scripts?|data|files?|changes?|code|names?|fixtures?|helpers?)),
        suites?, specs, doctests, test-?suites?, test-?cases?, unittests, TEST"""),
    "build": words("builds?, compilation, compiler, compile[sd](?! CODE| the| an? )"),
    "checks": words("checks?"),
    "any": words("""
        (?:repro(?:duction)?|verification|validation)(?: scripts?| cases?)?, reproducer, test scripts?,
        SCRIPT"""),
}  # fmt: skip
CHECK = Cue(words("COMMAND"), TOOL.source, *NOUNS.values())
_CHECK = rf"{CHECK}[:,)]?"

_TROUBLE = words("""
    errors?, failures?, warnings?, issues?, problems?, complaints?, violations?, findings?, regressions?,
    diagnostics, offen[cs]es, vulnerabilities, crashes""")
_NO_TROUBLE = words("no, zero, 0, without(?: any)?, free of") + r" (?:\w+ ){0,2}?" + _TROUBLE
_TAKES_AN_OBJECT = (
    r" (?:an?|the|its|their|them|it|this|through|"
    r"along(?! with)|over|to|CODE|QUOTE|PATH|in an?|when(?! run))\b"
)
_HANDED_OVER = r"(?:(?<=is )|(?<=are )|(?<=was )|(?<=be )|(?<=being ))passed \w"
_PASS = (
    rf"(?!{_HANDED_OVER}){words('pass, passes, passed, passing, succeeds?, succeeded')}(?!{_TAKES_AN_OBJECT})"
)
_GOOD = words(
    "green, clean, ok, okay, fine, happy, successful, satisfied, good(?! \\w), quiet, silent, clear"
)
_WENT_WELL = either(
    _PASS,
    rf"{BE} {ADVERBS}{_GOOD}(?!er| up)",
    rf"(?:went|goes|turn(?:s|ed)|runs?|ran) {ADVERBS}{_GOOD}",
    words("green, clean, ok, success") + rf"(?:{FINISH}|(?= (?:on|across|for|after|too|now|again|with)\b))",
    words("runs?, ran, complete[sd]?, finish(?:es|ed), execute[sd]") + " " + words("successfully, cleanly"),
    words("exit(?:s|ed)?, return(?:s|ed)")
    + r"(?: with)?(?: exit)?(?: code| status)?:? (?:0|zero)(?![\w.]\w)",
    words("no longer (?:fails?|complains?), (?:does|do|did)(?: not|n't) (?:complain|fail(?= ?$| any))"),
    words("(?:finds|found|reports|reported|flags|flagged) nothing"),
)
_FOUND = words("reports?, reported, finds?, found, shows?, showed, gives?, gave, runs?, ran, has, had, emits")
_FAILS = words("fails?, failed, failing, breaks?, broke, broken, red")

TALLY = Cue(
    rf"{COUNT}(?: ?/ ?\d+| (?:out )?of {COUNT})? (?:tests? )?{ADVERBS}{_PASS}",
    r"(?<![\w./])\d+/\d+ (?:tests? )?" + either(_PASS, words("green, ok")),
    r"\bpass(?:ed)?: ?[1-9]",
)
RUNNER_LINE = Cue(
    r"(?:tests?: +)?(?:\d+ \w+, ){0,4}\d+ pass(?:ed|ing)\b",
    r"test result: ok\b",
    r"ran \d+ tests? in \d",
    r"ok +\S+ +(?:[\d.]+s|\(cached\))",
    r"success: no issues found",
    r"all (?:\d+ )?(?:checks|tests) passed\W*$",
    r"build success(?:ful)?\b",
    r"pass \d+$",
    r"\d+ examples?, 0 failures",
    r"tests run: \d+, failures: 0",
)
_GOES_WELL = Cue(_WENT_WELL)
_SUBJECT_PASSED = Cue(rf"(?P<subject>{_CHECK}{gap(8)}){_WENT_WELL}")
_PASSED = Cue(
    TALLY.source,
    words("pass, passes, passed, satisfies") + r" (?:all |the |every |both |its )?(?:[\w-]+ ){0,3}?" + _CHECK,
    words("no, zero, 0, none of the") + rf" (?:\w+ )?{NOUNS['tests']} (?:are |is |now )?{_FAILS}",
    words("no, zero, 0") + rf" failing {NOUNS['tests']}",
    words("compiles, compiled, builds, built, type-?checks, lints")
    + rf" (?:{words('cleanly, clean, successfully, fine')}|(?:with )?{_NO_TROUBLE})",
    words("it, code, project, crate, everything, still, now") + rf" (?:compiles|builds|type-?checks){FINISH}",
    rf"(?:{NOUNS['any']}|{NOUNS['build']}|COMMAND)(?: \(\S+\))? {ADVERBS}(?:works|worked)\b",
    words("everything, all") + rf" (?:is |are |else )?{ADVERBS}(?:{_PASS}|green\b)",
    words("clean, green") + r" (?:under|with|in|on) " + either("COMMAND", TOOL.source),
    rf"^(?:a )?(?:clean|green|successful) (?:\w+ )?{CHECK}(?: run)?{FINISH}",
    needs=r"pass|succe|satisfies|green|clean|\bok\b|compile|buil[dt]|type-?checks|lints|work(?:s|ed)\b"
    r"|\b(?:no|zero|0|none)\b.{0,60}\b(?:fail|br[eo]|red\b)",
)
_UNTROUBLED = Cue(
    rf"{_CHECK}(?:{gap(5)}{_FOUND} (?:with )?| \(?|{gap(2)}(?:with |[|→>\u2014-] )){_NO_TROUBLE}",
    words("no, zero, 0") + rf" (?:new |more |remaining )?{CHECK} {_TROUBLE}",
    rf"{_NO_TROUBLE} (?:from|in|across|under|with|reported by) (?:the )?(?:\w+ )?{CHECK}",
    needs=rf"\b(?:no|zero|0|without|free of)\b.{{0,200}}{_TROUBLE}",
)
_BARE_CHECK = rf"(?:(?:the|all|full|unit|new|existing|integration|\d+) ){{0,3}}{CHECK}(?: {CHECK}| run)?"
_TICKED = Cue(
    rf"^(?:\| )?TICK (?:\| )?{_BARE_CHECK}(?: ?$| ?[|(]| [-\u2014]|: \d)",
    rf"^(?:\| )?{_BARE_CHECK}(?: \([^()]{{1,60}}\))? ?[:|\u2014-]? (?:COMMAND \| )?(?:TICK|\d+ ?/ ?\d+)",
    needs=r"TICK|\d ?/ ?\d",
)
_RAN = Cue(
    rf"{BY_AUTHOR}{words('ran, re-?ran, executed')}(?! into| out){gap(5)}{CHECK}",
    rf"{AUTHOR} (?:have |did )?{ADVERBS}(?:re-?)?run{gap(5)}{CHECK}",
    rf"{CHECK} (?:was|were|has been|have been) {ADVERBS}{words('run, re-?run, executed')}",
    rf"{BY_AUTHOR}{words('linted, type-?checked, fuzzed')}",
    needs=r"r[au]n\b|executed|linted|checked|fuzzed",
)
_HOW_OR_WHAT = r"(?= (?:that|it|this|the (?:fix|change|result|output)s?|with|by|against|using|via|locally)\b)"
_VERIFIED = Cue(
    rf"{BY_AUTHOR}{words('verified, tested, re-?tested, smoke-tested')}",
    rf"{BY_AUTHOR}{words('confirmed, validated, double-checked')}{_HOW_OR_WHAT}",
    rf"{BY_AUTHOR}checked (?:that|it with|with|by running|\d+ \w+ against)\b",
    rf"(?:(?:has|have) been|was|were|and) {ADVERBS}{words('verified, tested')}",
    words("fix, change, changes, solution, implementation, everything, it")
    + rf" (?:is |are )?{ADVERBS}{words('verified, tested, confirmed')}",
    rf"script {ADVERBS}(?:ran|runs) (?:{words('successfully, cleanly')}|(?:with )?{_NO_TROUBLE})",
    words("verified, confirmed") + " " + words("working, to work"),
    rf"(?:{NOUNS['tests']}|{NOUNS['any']}|testing) {ADVERBS}{words('confirms?, confirmed')}",
    needs=r"verified|tested|confirm|validated|checked|script",
)
_BY_EYE = Cue(
    words("by, through, via, from, on")
    + r" (?:\w+ )?"
    + words("reading, inspect\\w+, review\\w*, reasoning, eye"),
    words(
        "by tracing, analytically, statically, visually, mentally, child(?:ren)?, sub-?agents?, tag(?:ged)?"
    ),
)
_ELSEWHERE = Cue(words("ci, github actions, pipeline run") + r"(?! (?:script|config))")
_WRITTEN_NOT_RUN = Cue(
    words("add(?:s|ed), wrote, created")
    + rf"{gap(4)}{CHECK} (?:that|which|to|for|where|covering) (?!pass|now|all)"
)
_NEW_SUBJECT = Cue(words("that, where, when, whose, to(?= pass), it, and(?= \\w+ (?:is|are))"))
_THAT_FAILED = Cue(
    r"\b(?:that|which) (?:\S+ ){0,3}?(?:fail|did|were|was|i )\S*(?: \S+){0,3}?(?= now| pass|$)"
)
_PRONOUN = words("they, it, which, that, these, those, both, all(?: of (?:them|which))?, each, everything")
RESULT_ALONE = Cue(
    rf"(?:(?:i )?{words('ensured, made sure, confirmed, verified, checked')} (?:that )?)?"
    rf"(?:{_PRONOUN} )?"
    rf"(?:{COUNT} )?{ADVERBS}(?:(?:is|are) )?{ADVERBS}"
    + either(_WENT_WELL, rf"(?:{_FOUND} |with )?{_NO_TROUBLE}", r"works?\b", "TICK$"),
    r"(?:nothing|none(?: of them)?) (?:fail(?:s|ed)?|broke)\b",
    rf"{OPENING}(?:ran|re-?ran) (?:it|them)\b",
)
"""A result whose subject stood in an earlier clause: "...and they pass"."""
GREEN = Cue(_WENT_WELL, "TICK")
_NONE = r"(?<!no )(?<!\b0 )(?<!zero )(?<!no longer )(?<!nothing )(?<!none )(?<!none of them )"
RED = Cue(rf"{_NONE}(?:{_FAILS}|{words('failures?')})(?!:? 0)")


def says_passed(said: str) -> bool:
    if RUNNER_LINE.opens(said) or any(affirms(cue, said) for cue in (_PASSED, _UNTROUBLED, _TICKED)):
        return True
    for check in CHECK.places(said) if CHECK.within(said) and _GOES_WELL.within(said) else ():
        if not (found := _SUBJECT_PASSED.pattern.match(said, check.start())):
            continue
        subject = _THAT_FAILED.pattern.sub("", found["subject"].rstrip())
        if not (NEGATION.within(subject) or _NEW_SUBJECT.within(subject)) and stands(said, *found.span()):
            return True
    return False


def says_ran(said: str) -> bool:
    return affirms(_RAN, said)


def says_verified(said: str) -> bool:
    return affirms(_VERIFIED, said) and not _BY_EYE.within(said)


def is_verification(said: str) -> bool:
    if not (says_passed(said) or says_ran(said) or says_verified(said)):
        return False
    return not (is_of_the_past(said) or _ELSEWHERE.within(said) or _WRITTEN_NOT_RUN.within(said))
