"""What a set-up may take from an agent's tree: names and versions of packages, and nothing that executes.

The set-up has the network. So each file is the base's, with only what is known to be plain brought over.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from fnmatch import fnmatchcase, translate
from functools import lru_cache
from typing import NamedTuple

from ..git import Repository
from ..git.objects import LINK
from ..git.process import decode, encode
from . import documents, lines, locks, setuptools
from .gradle import take_gradle
from .harmless import is_harmless
from .manifests import is_manifest, named_by
from .maven import take_pom
from .taken import UNREADABLE, Format, Taken

LARGEST_MANIFEST = 20_000_000
_FORMATS: Mapping[str, Format] = {
    "*requirements*.txt *requirements*.in constraints*.txt": lines.REQUIREMENTS,
    "pyproject.toml": documents.PYPROJECT,
    "setup.py": setuptools.SETUP_PY,
    "setup.cfg": setuptools.SETUP_CFG,
    "Pipfile": documents.PIPFILE,
    "package.json": documents.PACKAGE_JSON,
    "Cargo.toml": documents.take_cargo,
    "go.mod": lines.GO_MOD,
    "pom.xml": take_pom,
    "*.gradle *.gradle.kts": take_gradle,
    "libs.versions.toml": documents.GRADLE_CATALOG,
    "Gemfile": lines.GEMFILE,
    "composer.json": documents.COMPOSER,
    locks.NPM_NAMES: locks.take_npm_lock,
    locks.NAMES: locks.take_lock,
}


class Update(NamedTuple):
    """How a set-up for some tree differs from the base's."""

    contents: Mapping[str, bytes]
    added: tuple[str, ...]
    """Dependencies that are new, or have a new version."""
    held_back: tuple[str, ...]
    """Files that the set-up reads, with changes that it does not get."""
    to_try: tuple[str, ...] = ()
    """Those of them whose changes could break the install."""
    locks: tuple[str, ...] = ()
    deleted: tuple[str, ...] = ()


def update_for(repository: Repository, base: str, tree: str, setup: str) -> Update:
    named, contents, added, held_back = named_by(setup), dict[str, bytes](), list[str](), list[str]()
    to_try = list[str]()
    for path in (path for path, _ in repository.changes(base, tree) if path in named or is_manifest(path)):
        old, new = (_text(repository, revision, path) for revision in (base, tree))
        taken = take(path, old, new)
        if taken.text != (old or ""):
            contents[path] = encode(taken.text)
        added += taken.added
        held_back += [] if taken.is_whole else [path]
        if not taken.is_whole and not (
            old and new and is_harmless(path, _bare(taken.text), _bare(new), setup)
        ):
            to_try.append(path)
    locked = filter(locks.is_lock, contents)
    deleted = _deleted_inputs(repository, base, tree, setup)
    return Update(
        contents, tuple(dict.fromkeys(added)), tuple(held_back), tuple(to_try), tuple(locked), deleted
    )


def _deleted_inputs(repository: Repository, base: str, tree: str, setup: str) -> tuple[str, ...]:
    """Those that the command, or a file that it names, gives by path, folder or pattern."""
    before, now = repository.files(base), repository.files(tree)
    if not (deleted := sorted(before.keys() - now.keys())):
        return ()
    scripts = (_text(repository, base, path) or "" for path in named_by(setup) if path in before)
    words = named_by(" ".join([setup, *scripts]))
    patterns = [f"{start}{word}{end}" for word in words for start in ("", "*/") for end in ("", "/*")]
    is_named = re.compile("|".join(map(translate, patterns))).match
    return tuple(filter(is_named, deleted))


@lru_cache(maxsize=32)
def take(path: str, base: str | None, changed: str | None) -> Taken:
    """Of files that the base lacks, only lists of requirements make sense with nothing else in them."""
    read = _format_of(path)
    if read and changed is not None and (base is not None or read is lines.REQUIREMENTS):
        with suppress(*UNREADABLE):
            taken = read(_bare(base or ""), _bare(changed))
            return taken._replace(text=base or "") if taken.text == _bare(base or "") else taken
    return Taken(base or "", is_whole=False)


def _format_of(path: str) -> Format | None:
    folder, _, name = path.rpartition("/")
    if folder.endswith("requirements") and name.endswith((".txt", ".in")):
        return lines.REQUIREMENTS
    return next(
        (read for names, read in _FORMATS.items() if any(fnmatchcase(name, one) for one in names.split())),
        None,
    )


def _text(repository: Repository, tree: str, path: str) -> str | None:
    content = repository.read(tree, path)
    if content is None or len(content) > LARGEST_MANIFEST or repository.files(tree)[path].mode == LINK:
        return None
    return decode(content)


def _bare(text: str) -> str:
    return text.removeprefix("\ufeff")
