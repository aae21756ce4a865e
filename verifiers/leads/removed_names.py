"""Names that the change took out of a file, and that are still used."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from ...sandboxes.syntax import Language, language_of, outline, parse, text_of, walk
from ..exam.files.snapshot import Snapshot, stem
from ..records.leads import Lead
from .changes import MOST_FILES, Change, readable

_SHARE_A_FOLDER: tuple[Language, ...] = ("go", "java")
_NAMED_BY_THEIR_FOLDER = ("__init__", "index", "mod")
_USES_ITS_NAME = ("import", "export", "invocation", "scoped", "keyword", "jsx", "macro", "generic")


class _Removed(NamedTuple):
    name: str
    path: str
    owner: str
    """Its class or its module. A file that never names that means something else by the name."""


def removed_names(change: Change) -> Iterator[Lead]:
    work = change.exam.work
    removed = [
        each for path in work.changed[:MOST_FILES] for each in _removed_from(path, work.base, work.now)
    ]
    for path in change.files_naming({each.name for each in removed}):
        source = readable(work.now, path)
        words = set(re.findall(r"\w+", source.decode(errors="replace")))
        names = {each.name for each in removed if each.name in words and _reaches(path, words, each)}
        for name, row in _first_uses(names, source, language_of(path)).items() if names else ():
            yield Lead(kind="removed_name", path=path, line=row + 1, detail=name)


def _removed_from(path: str, base: Snapshot, now: Snapshot) -> Iterator[_Removed]:
    language = language_of(path)
    if not language or language == "bash" or (now.content(path) and not readable(now, path)):
        return
    old, new = (outline(readable(tree, path), language) for tree in (base, now))
    kept = {name for name, _ in new.imports} | {scope[-1] for scope in new.rest if scope}
    kept |= {name for each in new.definitions for name in (*each.scope, each.name)}
    is_the_folder = language == "go" or stem(path) in _NAMED_BY_THEIR_FOLDER
    module = stem(posixpath.dirname(path) if is_the_folder else path)
    for names in sorted({(module, *each.scope, each.name) for each in old.definitions}):
        # Where a class went, its members went with it.
        index = next((index for index in range(1, len(names)) if names[index] not in kept), None)
        if index and names[index].isidentifier():
            yield _Removed(names[index], path, names[index - 1])


def _reaches(path: str, words: set[str], removed: _Removed) -> bool:
    is_beside = posixpath.dirname(path) == posixpath.dirname(removed.path)
    shares_its_names = is_beside and language_of(path) in _SHARE_A_FOLDER
    return path == removed.path or shares_its_names or words.issuperset(re.findall(r"\w+", removed.owner))


def _first_uses(names: set[str], source: bytes, language: Language | None) -> dict[str, int]:
    """In settings and documents, any mention is a use."""
    if language in (None, "bash"):
        lines = enumerate(source.decode(errors="replace").split("\n"))
        uses = [(word, row) for row, line in lines for word in re.findall(r"\w+", line) if word in names]
    else:
        nodes = [n for n in walk(parse(source, language)) if "identifier" in n.type and text_of(n) in names]
        its_own = {text_of(node) for node in nodes if _is_defined_by(node)}
        uses = [(text_of(node), node.start_point.row) for node in nodes if text_of(node) not in its_own]
    return dict(reversed(uses))


def _is_defined_by(name: Node) -> bool:
    parent = name.parent
    if parent is None or any(word in parent.type for word in _USES_ITS_NAME):
        return False
    if "assignment" in parent.type:
        return name == parent.child_by_field_name("left")
    return parent.type.endswith("parameters") or name == parent.child_by_field_name("name")
