"""Lock files that are data and not code. They say where each package is fetched from."""

import json
import posixpath
import re
from fnmatch import fnmatchcase

from .documents import JSON, table_of
from .taken import Taken

NPM_NAMES = "package-lock.json npm-shrinkwrap.json"
NAMES = """
    uv.lock poetry.lock pdm.lock Pipfile.lock pylock*.toml
    pnpm-lock.yaml yarn.lock bun.lock Cargo.lock go.sum go.work.sum Gemfile.lock composer.lock
"""
# A scheme with its host, a host alone, or an escape that could spell either.
_SOURCE = re.compile(
    r"""(?<![\w+.-])[\w+.-]+:(?=[^\s"'])(?://[^/\s"']*)?|//[^/\s"'.:]*[.:][^/\s"']*|\\[^"\n]"""
)
_NO_SOURCE = re.compile(r"(sha\d+|md5|h1|npm|workspace|\d[\dT-]*):")


def is_lock(path: str) -> bool:
    return any(fnmatchcase(posixpath.basename(path), name) for name in f"{NAMES} {NPM_NAMES}".split())


def take_lock(base: str, changed: str) -> Taken:
    """All of it, unless it names a source that the base's does not."""
    new = set(_SOURCE.findall(changed)) - set(_SOURCE.findall(base))
    return Taken(changed) if all(map(_NO_SOURCE.fullmatch, new)) else Taken(base, is_whole=False)


def take_npm_lock(base: str, changed: str) -> Taken:
    """Its links for people to follow are no sources: they neither refuse a lock nor vouch for a host."""
    is_whole = take_lock(_without_links(base), _without_links(changed)).is_whole
    return Taken(changed if is_whole else base, is_whole=is_whole)


def _without_links(text: str) -> str:
    lock = JSON.load(text)
    for package in map(table_of, table_of(lock.get("packages")).values()):
        package.pop("funding", None)
        package.pop("deprecated", None)
    return json.dumps(lock, ensure_ascii=False)
