"""The globs of `--may-edit`, which free files from the exam."""

import re
from collections.abc import Iterable

from .declared import is_a_pattern, is_declared

_WILDCARD = re.compile(r"[*?]|\[[^\]]*\]")
_ANY_NAME = "\1"
"""No glob spells it out, so only a star matches it."""


def matches(path: str, globs: Iterable[str]) -> bool:
    """As in a .gitignore, but a plain name starts at the root, and a path always matches itself."""
    patterns = {glob: _pattern(glob) for glob in globs if glob}
    return path in patterns or bool(is_declared(path, list(filter(is_a_pattern, patterns.values()))))


def may_free(globs: Iterable[str], parent_globs: Iterable[str]) -> tuple[str, ...]:
    """Those globs that surely cover nothing beyond the parent's."""
    parents = list(parent_globs)
    only_stars = [glob for glob in parents if not re.search(r"[?\[]", glob)]

    def is_covered(glob: str) -> bool:
        return all(matches(path, only_stars if _ANY_NAME in path else parents) for path in _examples(glob))

    return tuple(glob for glob in dict.fromkeys(globs) if glob and (glob in parents or is_covered(glob)))


def _pattern(glob: str) -> str:
    """Always from the root, so that a leading `!` or `#` is part of a name."""
    at_any_depth = "/" not in glob.rstrip("/") and _WILDCARD.search(glob)
    names = [name for name in glob.split("/") if name not in ("", ".")]
    if glob.endswith("/") or not names:
        names.append("**")
    elif names[-1] == "*":
        names[-1] = "**"
    return "/".join(["**" if at_any_depth else "", *names]).replace("\\", "\\\\")


def _examples(glob: str) -> list[str]:
    """A shallow path and a deep one that stand for all that the glob matches."""
    pattern = _pattern(glob).lstrip("/")
    return [_WILDCARD.sub(_ANY_NAME, pattern.replace("**/", folders)) for folders in ("", "*/" * 20)]
