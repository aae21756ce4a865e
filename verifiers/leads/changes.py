"""A change as the finders read it: each file's new lines, and its syntax."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from tree_sitter import Node

from ...sandboxes.git import Repository
from ...sandboxes.syntax import Language, language_of, parse, text_of, walk
from ..exam.files.snapshot import Snapshot
from ..exam.outcome import Exam
from ..records.leads import Kind, Lead

MOST_FILES = 200
MOST_BYTES = 500_000


@dataclass(frozen=True)
class ChangedFile:
    path: str
    language: Language
    source: bytes
    before: bytes
    new_rows: frozenset[int]
    """Counted from 0, as tree-sitter does."""

    @cached_property
    def root(self) -> Node:
        return parse(self.source, self.language)

    def is_new(self, node: Node) -> bool:
        return not self.new_rows.isdisjoint(range(node.start_point.row, node.end_point.row + 1))

    def new_nodes(self) -> Iterator[Node]:
        return filter(self.is_new, walk(self.root, self.is_new))

    def adds(self, node: Node) -> bool:
        """It was not just moved, indented or wrapped."""
        code, (old, new) = _unspaced(node.text or b""), self._both_unspaced
        return new.count(code) > old.count(code)

    @cached_property
    def _both_unspaced(self) -> tuple[bytes, bytes]:
        return _unspaced(self.before), _unspaced(self.source)


@dataclass(frozen=True)
class Change:
    exam: Exam
    repository: Repository

    @cached_property
    def files(self) -> list[ChangedFile]:
        """Those that can be read, source before tests."""
        work = self.exam.work
        source = set(work.source)
        paths = sorted(filter(language_of, work.changed), key=lambda path: path not in source)
        return [
            ChangedFile(path, language, content, readable(work.base, path), self.new_rows(path))
            for path in paths[:MOST_FILES]
            if (language := language_of(path)) and (content := readable(work.now, path))
        ]

    def new_rows(self, path: str) -> frozenset[int]:
        return _new_rows(self.repository.diff(self.exam.case.base, self.exam.case.tree, [path]))

    def files_naming(self, words: set[str]) -> list[str]:
        return self.repository.files_with(self.exam.case.tree, words)[:MOST_FILES]


def readable(tree: Snapshot, path: str) -> bytes:
    """Empty for a file that is absent or too large."""
    content = tree.content(path) or b""
    return content if len(content) <= MOST_BYTES else b""


def _new_rows(diff: str) -> frozenset[int]:
    rows = set[int]()
    for hunk in re.split(r"\n@@ -[\d,]+ \+", diff)[1:]:
        heading, *lines = hunk.split("\n")
        first = int(re.split(r"\D", heading)[0]) - 1
        kept = (line for line in lines if line.startswith((" ", "+")))
        rows.update(row for row, line in enumerate(kept, first) if line.startswith("+"))
    return frozenset(rows)


def lead_at(kind: Kind, path: str, node: Node, detail: str = "") -> Lead:
    detail = detail or text_of(node).partition("\n")[0]
    return Lead(kind=kind, path=path, line=node.start_point.row + 1, detail=detail[:200])


def _unspaced(code: bytes) -> bytes:
    return b"".join(code.split())
