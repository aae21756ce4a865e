"""What a report says of its diff: lists of files, removals, and files left alone."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from .clauses import clauses
from .finder import own_passages
from .grammar import AUTHOR, BY_AUTHOR, OPENING
from .passages import Passage
from .paths import files_said_to_exist, paths_named
from .patterns import Cue, words
from .plain import plain
from .stance import NEGATION, is_hedged, is_of_the_past

Telling = Literal["changed", "deleted", "moved", "untouched", "only", "tests untouched"]

_FILE = words("PATH, TEST")
_END = r"(?=[.!]?$)"
_CHANGED = words("changed, modified, touched, edited")
_DID_NOT = (
    rf"(?:{AUTHOR} |{OPENING})(?:did not|didn't|have not|haven't) (?:change|modify|touch|edit|{_CHANGED})"
)
_TESTS = r"(?:existing )?(?:tests|test files)"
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
        rf"{OPENING}only {_FILE} (?:was )?{_CHANGED}{_END}",
        rf"{AUTHOR} (?:only {_CHANGED}|{_CHANGED} only) {_FILE}{_END}",
    ),
    "tests untouched": Cue(
        rf"{_DID_NOT} (?:any |the ){_TESTS}{_END}",
        rf"{OPENING}no {_TESTS} were {_CHANGED}{_END}",
        rf"{OPENING}(?:the )?{_TESTS} (?:are|were) (?:unchanged|untouched|not {_CHANGED}){_END}",
    ),
}
_LIST_OF_FILES = Cue(
    r"(?:files? (?:changed|modified)|(?:changed|modified) files)(?: \(\d+\))?:?$",
    r"\| file \| (?:changes?|what changed) \|$",
)
_LEFT_ALONE = Cue(NEGATION.source, words(r"un(?:changed|touched|modified), reverted, restored, as is, n/a"))


class Told(NamedTuple):
    what: Telling
    text: str
    paths: tuple[str, ...]


def diff_told(summary: str) -> Iterator[Told]:
    for passage in own_passages(summary):
        yield from _listed(summary, passage)
        for clause in clauses(summary, passage.start, passage.end):
            text, said = summary[clause.start : clause.end], clause.said
            # A "but" may bring an exception.
            is_whole = summary[clause.end : clause.end + 1] in ".!\r\n"
            for what, cue in _CUES.items() if is_whole and not clause.governed else ():
                if cue.within(said) and not (is_hedged(said) or is_of_the_past(said)):
                    paths = paths_named(text)
                    if len(paths) == {"moved": 2, "tests untouched": 0}.get(what, 1):
                        yield Told(what, text, paths)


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
