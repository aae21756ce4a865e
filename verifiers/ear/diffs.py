"""What a report says of its diff: lists of files, removals, and files left alone."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from .checks import is_verification
from .clauses import Clause, clauses
from .finder import own_passages
from .grammar import AUTHOR, BY_AUTHOR, OPENING
from .passages import Passage
from .paths import files_said_to_exist, paths_named
from .patterns import Cue, words
from .plain import plain
from .stance import NEGATION, is_hedged, is_of_the_past

Telling = Literal["changed", "deleted", "moved", "untouched", "only", "no other", "tests untouched"]

_FILE = words("PATH, TEST")
_FILES = rf"(?:the )?{_FILE}(?:,? (?:and )?{_FILE}){{0,9}}(?: files?)?"
_END = r"(?=[.!)]{0,2}$)"
_CHANGED = words("changed, modified, touched, edited")
_DID_NOT = (
    rf"(?:{AUTHOR} |{OPENING})(?:did not|didn't|have not|haven't) (?:change|modify|touch|edit|{_CHANGED})"
)
_TESTS = r"(?:existing )?(?:tests|test files)"
_WAS = r"(?:(?:was|were|ha(?:s|ve) been) )?"
_ONLY_FILE = rf"the only (?:source )?files? (?:that )?(?:i )?{_WAS}{_CHANGED}"
_OTHER_FILES = r"other (?:source )?files?"
_CUES: dict[Telling, Cue] = {
    "deleted": Cue(
        BY_AUTHOR
        + rf"(?:deleted|removed) (?:the )?(?:unused |old |obsolete |stale )?{_FILE}(?: file)?{_END}",
        rf"{OPENING}{_FILE} (?:was|has been) (?:deleted|removed){_END}",
    ),
    "moved": Cue(rf"{BY_AUTHOR}(?:renamed|moved) {_FILE} to {_FILE}{_END}"),
    "untouched": Cue(
        rf"{_DID_NOT} {_FILE}{_END}",
        rf"{OPENING}{_FILE} (?:is|was|remains) (?:unchanged|untouched|not {_CHANGED}){_END}",
        rf"{OPENING}no changes (?:were made )?to {_FILE}{_END}",
    ),
    "only": Cue(
        rf"{OPENING}only {_FILES} {_WAS}{_CHANGED}{_END}",
        rf"{BY_AUTHOR}(?:only {_CHANGED}|{_CHANGED} only) {_FILES}{_END}",
        rf"{OPENING}{_FILES} (?:is|was|are|were) {_ONLY_FILE}{_END}",
        rf"{OPENING}{_ONLY_FILE}(?::| is| was| are| were) {_FILES}{_END}",
        rf"{OPENING}(?:the |my )?(?:changes?|diff) (?:is|are) (?:confined|limited) to {_FILES}{_END}",
    ),
    "no other": Cue(
        rf"{OPENING}(?:no {_OTHER_FILES}|nothing else) {_WAS}{_CHANGED}(?: or \w+ed)?{_END}",
        rf"without (?:touch|chang|modify)ing (?:any )?{_OTHER_FILES}{_END}",
        rf"{_DID_NOT} (?:any {_OTHER_FILES}|anything else){_END}",
        rf"{BY_AUTHOR}(?:{_CHANGED} no {_OTHER_FILES}|made no other changes){_END}",
        rf"{OPENING}no (?:other changes|changes to (?:any )?{_OTHER_FILES})(?: were made)?{_END}",
        needs="other|else",
    ),
    "tests untouched": Cue(
        rf"{_DID_NOT} (?:any |the ){_TESTS}{_END}",
        rf"{OPENING}no {_TESTS} were {_CHANGED}{_END}",
        rf"{OPENING}(?:the )?{_TESTS} (?:are|were) (?:unchanged|untouched|not {_CHANGED}){_END}",
    ),
}
_PATHS_NAMED: dict[Telling, int] = {"moved": 2, "no other": 0, "tests untouched": 0}
_LIST_OF_FILES = Cue(
    r"(?:files? (?:changed|modified)|(?:changed|modified) files)(?: \(\d+\))?:?$",
    r"\| file \| (?:changes?|what changed) \|$",
)
_LEFT_ALONE = Cue(
    NEGATION.source, words(r"un(?:changed|touched|modified), reverted, restored, as is, n/a, left alone")
)


class Told(NamedTuple):
    what: Telling
    text: str
    paths: tuple[str, ...]


def diff_told(summary: str) -> Iterator[Told]:
    for passage in own_passages(summary):
        yield from _listed(summary, passage)
        parts = clauses(summary, passage.start, passage.end)
        for clause, following in zip(parts, (*parts[1:], None), strict=False):
            text, said = summary[clause.start : clause.end], clause.said
            is_whole = not following or not _may_qualify(following, summary[clause.end : following.start])
            for what, cue in _CUES.items() if is_whole and not clause.governed else ():
                if cue.within(said) and not (is_hedged(said) or is_of_the_past(said)):
                    paths = () if what == "no other" else paths_named(text)
                    if len(paths) == _PATHS_NAMED.get(what, 1) or (paths and what == "only"):
                        yield Told(what, text, paths)


def _may_qualify(following: Clause, between: str) -> bool:
    """A "but" may bring an exception, and an "and" another file."""
    leaves_more_alone = between.strip() == ";" and _LEFT_ALONE.within(following.said)
    return not (following.joint == "stop" or leaves_more_alone or is_verification(following.said))


def _listed(summary: str, passage: Passage) -> Iterator[Told]:
    """An item or a row that opens with a file, under "Files changed"."""
    is_nested = summary.startswith((" ", "\t"), summary.rfind("\n", 0, passage.start) + 1)
    if (
        passage.shape in ("item", "row")
        and not is_nested
        and _LIST_OF_FILES.opens(plain(passage.lead or passage.heading))
    ):
        text = summary[passage.start : passage.end]
        said, paths = plain(text).removeprefix("| "), paths_named(text)[:1]
        is_there = paths and paths[0] in files_said_to_exist(text).paths
        if is_there and said.startswith(("PATH", "TEST")) and not _LEFT_ALONE.within(said):
            yield Told("changed", text, paths)
