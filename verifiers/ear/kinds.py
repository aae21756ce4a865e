"""The cues of completion, cause and state."""

from .grammar import ADVERBS, BE, BY_AUTHOR, CHANGED, COUNT, FINISH, OPENING
from .patterns import Cue, either, gap, words

_DONE = words("done, complete, finished, ready, in place, working, correct, successful, all set, functional")
COMPLETION = Cue(
    rf"{BY_AUTHOR}{CHANGED}(?! (?:no|nothing|sure)\b)",
    rf"{BE} {ADVERBS}(?:{CHANGED}|{_DONE}(?! to))",
    rf"{words('has, have')} {ADVERBS}(?:been )?{ADVERBS}{CHANGED}",
    rf"(?:{CHANGED}|{words('done, complete, all set, in place')})(?: successfully| correctly)?{FINISH}",
    rf"successfully {words(r'[a-z]+ed, built')}",
    words("looks?") + " " + words("good, right, fine, clean"),
    words("this, that, it, which, fix, changes?, patch, solution, implementation")
    + rf" {ADVERBS}"
    + words("fix(?:es)?, resolves?, address(?:es)?, solves?, implements?, adds?, satisfies, meets?, works?"),
    words("works?, working") + " " + words("now, correctly, as (?:expected|intended), properly"),
    words("requirements?, criteria, constraints") + rf" (?:are |is |have been )?{ADVERBS}(?:met|satisfied)",
    rf"(?<!i )(?<!am )(?<!^)\bnow {ADVERBS}(?!pass|fail)\w+s\b",
    rf"{words('is, are')} (?:now (?!fail|red|broken)|(?!fail)\w+ed now)",
    rf"{OPENING}TICK",
)

_FAULT = words("""
    bugs?, issues?, problems?, errors?, failures?, crash(?:es)?, regression, slowdown, leak, hang, flakiness,
    deadlock, race, mismatch""")
_WENT_WRONG = either(
    _FAULT,
    words("""
        fail(?:s|ed|ing)?, crashed, broke, broken, slow, wrong, incorrect(?:ly)?, flaky, hung, hangs,
        leak(?:s|ed), time[sd] out, happen(?:s|ed), occur(?:s|red)"""),
)  # fmt: skip
CAUSAL = Cue(
    words("root cause, cause, culprit") + r"(?::| (?:is|was|turned out)\b| of\b| [\u2014-])",
    words("caused by, stem(?:s|med) from, traced (?:\\w+ ){0,2}to, boils down to"),
    _FAULT
    + gap(3)
    + words("c[ao]mes? from, arose, arises, originate[sd], result(?:s|ed) from, lay in, lies in"),
    words("the") + rf" (?:\w+ )?{_FAULT} (?:here )?(?:was|is)(?::| that\b| in\b| an?\b)",
    _WENT_WRONG + gap(8) + words("because, due to, owing to"),
    words("caused, causes, causing, led to, leads to") + gap(4) + _WENT_WRONG,
    needs=rf"caus|culprit|stem|traced|boils|due to|owing to|le(?:d|ads) to|{_FAULT}",
)

_FILE = words("PATH, TEST, SCRIPT")
FILE_MADE = Cue(
    words("created, wrote, added, generated, saved")
    + r":? (?:(?:an?|the|new|file|module|script|page|test|at|called|named),? ){0,4}\(?"
    + _FILE,
    words("created, wrote, written, saved, generated")
    + gap(5)
    + words("in, to, at, as, under")
    + " "
    + _FILE,
    rf"{_FILE} (?:file )?{ADVERBS}(?:(?:is|was|has been|are|were) )?{ADVERBS}"
    + words("created, written, added, generated, exists?, present"),
    words("new files?") + rf":? (?:\| )?{_FILE}",
    needs=_FILE,
)
FILE_EDITED = Cue(
    BY_AUTHOR + words("updated, edited, modified") + " " + _FILE,
    words("documented") + gap(3) + "in " + _FILE,
    words("added, wrote, put")
    + gap(3)
    + words("tests?, notes?, entry, section, docs, documentation, examples?")
    + rf"(?: (?:for|on|about) \S+(?: \S+)?)? (?:in|to) {_FILE}",
)
# In "updated package.json parsing" or "added a test mode", the next word is the thing.
_IS_THE_THING = either(
    r"(?= ?(?:$|[.,;:!(\u2014]))",
    r"(?= " + words("with, to, and, so, for, in, that, covering, too") + ")",
)
FILE_CHANGED = Cue(
    BY_AUTHOR + words("updated, edited, modified") + f" {_FILE}{_IS_THE_THING}",
    BY_AUTHOR
    + words("added")
    + either(" (?:CODE|TEST)", gap(3) + words("tests?, test cases?, notes?, entry, section"))
    + f" to {_FILE}{_IS_THE_THING}",
    BY_AUTHOR + words("deleted, removed") + rf" {_FILE}(?=\.?$)",
    needs=_FILE,
)
_SOME_TESTS = (
    rf"(?:(?:an?|some|new|more|unit|regression|integration|{COUNT}(?: (?!to |in |of )[a-z-]+)??) ){{0,3}}"
    + words("tests?, test cases?")
)
TEST_ADDED = Cue(
    rf"(?:{BY_AUTHOR}{words('added, wrote, created')}|{OPENING}this adds) {_SOME_TESTS}{_IS_THE_THING}",
    rf"{BY_AUTHOR}{words('added, created')} TEST,? (?:with |\()(?={COUNT}){_SOME_TESTS}(?=\)?\.?$)",
    rf"{OPENING}(?=an? |{COUNT}){_SOME_TESTS} (?:{BE} )?added{_IS_THE_THING}",
)
_COMMIT = r"(?:CODE|(?=[a-f]*\d)[0-9a-f]{7,40}\b)"
_THING = words("CODE, PATH")
STATE = Cue(
    words("opened, created, filed, raised, merged, closed, submitted, updated")
    + r" (?:(?:an?|the|new|draft) ){0,3}"
    + either(words("pr, pull request, merge request"), r"issue #?\d", r"(?<=an )issue\b"),
    words("pr, pull request, issue") + rf"(?: ?#?\d+)? (?:is|was|has been) {ADVERBS}"
    + words("open, opened, up, merged, closed, created, filed"),
    r"/(?:pull|issues|actions/runs)/\d",
    either(BY_AUTHOR, rf"(?:{BE}|and) {ADVERBS}") + words("pushed"),
    words("commit, committed(?: \\w+){0,3}? (?:as|in|at)") + f":? {_COMMIT}",
    words("ci, github actions") + ":?" + gap(4) + words("green, pass(?:es|ed|ing)?, succeeded, TICK"),
    words("green, pass(?:es|ed|ing)?") + " (?:on|in) " + words("ci, github actions"),
    words("is, are") + rf" {ADVERBS}" + words("defined, declared, located") + r" (?:only )?(?:in|at)\b",
    rf"{_THING} (?:lives|is) in {_FILE}",
    words("no longer") + " " + words("calls?, uses?, imports?, contains?, depends?, references?, exists?"),
    words("there (?:is|are) no") + gap(2) + words("references?, callers?, calls?, uses, usages?, imports?"),
    words("no") + gap(2) + words("references?, callers?, usages?") + gap(3) + words("remains?"),
)  # fmt: skip
