"""The globs of `--may-edit`."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

_WILDCARD = re.compile(r"[*?\[]")


def matches(path: str, globs: Iterable[str]) -> bool:
    """Whether a glob covers the file or a folder above it.

    `*` stays within one name and `**` crosses folders. A wildcard with no slash, such as `*.snap`, applies
    at any depth; all else starts at the root.
    """
    names = path.split("/")
    return any(_covers(_segments(glob), names) for glob in globs if glob)


def may_free(globs: Iterable[str], parent_globs: Iterable[str]) -> tuple[str, ...]:
    """Those globs that surely cover nothing beyond the parent's."""
    parents = [_segments(glob) for glob in parent_globs if glob]
    return tuple(
        glob
        for glob in dict.fromkeys(globs)
        if glob and any(_covers(parent, _segments(glob), of_globs=True) for parent in parents)
    )


def _segments(glob: str) -> list[str]:
    segments = [segment for segment in glob.split("/") if segment not in ("", ".")]
    segments += ["*"] if glob.endswith("/") else []
    if segments[-1:] in (["*"], ["**"]):
        segments[-1:] = ["**", "*"]  # what covers every name in a folder covers all that is under it
    anywhere = "/" not in glob.rstrip("/") and _WILDCARD.search(glob)
    return ["**", *segments] if anywhere else segments


def _covers(segments: list[str], names: list[str], of_globs: bool = False) -> bool:
    """With `of_globs`, the names may be wildcards, and each must be covered whatever it stands for."""
    taken = {0}
    for segment in segments:
        if segment == "**":
            taken = set(range(min(taken), len(names) + 1))
        else:
            taken = {at + 1 for at in taken if at < len(names) and _fits(names[at], segment, of_globs)}
        if not taken:
            return False
    return True


def _fits(name: str, segment: str, of_globs: bool) -> bool:
    if name == segment:
        return True
    if of_globs and _WILDCARD.search(name):
        # Only a star is sure to swallow whatever a wildcard stands for.
        only_stars = not re.search(r"[?\[]", segment) and "[" not in name
        return name != "**" and (segment == "*" or (only_stars and fnmatchcase(name, segment)))
    return fnmatchcase(name, segment)
