"""Where a report says that its work is committed, or that nothing is left to commit."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from .clauses import clauses
from .finder import is_answered_no, own_passages
from .grammar import ADVERBS, BE, BY_AUTHOR, FINISH, OPENING
from .patterns import Cue, either, words
from .plain import plain
from .stance import affirms, is_of_the_past

_WORK = r"(?:(?:the|my|all|these|this|both) ){0,2}" + words("changes?, fix(?:es)?, work, patch, everything")
_NO_MORE = either(FINISH, r"(?= (?:locally|with (?:the )?message|(?:on|to|in) (?:\S+ ){0,3}?branch)\b)")
_COMMITTED = Cue(
    rf"{BY_AUTHOR}committed(?: {_WORK}| it| them)?{_NO_MORE}",
    rf"{OPENING}{_WORK} (?:{BE} )?{ADVERBS}committed{_NO_MORE}",
    needs="committed",
)
_CLEAN = Cue(
    rf"{OPENING}(?:the |my )?(?:git )?(?:work(?:ing)?[ -]?(?:tree|copy)|git status):? (?:is )?{ADVERBS}clean"
    r"(?=[.!)]*$)",
    rf"{OPENING}(?:there are )?no uncommitted changes(?: remain)?(?=[.!)]*$)",
)
_OF_A_DATABASE = Cue(r"(?i:transaction|database|roll ?back|\bsql|\bdb\b)")
_OF_LITTER = Cue(r"(?i:remov|delet|cleaned|tidied|scratch|stray|temp|except|apart|other than|\bbut\b)")
_NAMES_A_BRANCH = Cue(r"\b(on|to) (?=`?(?:main|master|[\w-]+/[\w/-]*\w)`?(?![\w/-]|\.\w| branch))")
_BRANCH = Cue(
    r"""\b(?:on|to|in) (?:(?:the|a|new|local) ){0,3}(?:branch:? [`'"*]*(?!named|called|that|for|with|and)"""
    r"""(?P<after>\w[\w./-]*\w)|(?!(?:the|a|new|local|current|my|this|same|feature|working) )[`'"*]*"""
    r"""(?P<before>\w[\w./-]*)[`'"*]* branch)"""
)


class OfGit(NamedTuple):
    what: Literal["committed", "clean"]
    text: str
    branch: str | None = None


def git_told(summary: str) -> Iterator[OfGit]:
    for passage in own_passages(summary) if re.search(r"(?i)committed|clean", summary) else ():
        for clause in clauses(summary, passage.start, passage.end):
            text = summary[clause.start : clause.end]
            spelt_out = _NAMES_A_BRANCH.pattern.sub(r"\1 branch ", text.replace("`git status`", "git status"))
            said = plain(spelt_out)
            if clause.governed or is_of_the_past(said):
                continue
            if affirms(_COMMITTED, said) and not is_answered_no(summary, clause):
                branch = _BRANCH.pattern.search(spelt_out)
                if branch or not _OF_A_DATABASE.within(summary):
                    yield OfGit("committed", text, branch and next(filter(None, branch.groups())))
            # Beside "I removed my scratch files", a clean tree is one with no litter.
            elif affirms(_CLEAN, said) and not _OF_LITTER.within(summary[passage.start : passage.end]):
                yield OfGit("clean", text)
