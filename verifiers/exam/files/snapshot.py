"""A tree as the exam's rules see it: paths, and a way to read them."""

import posixpath
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property

from ....sandboxes.syntax import Outline, language_of, outline

_CODE = """py pyi pyx js jsx mjs cjs ts tsx mts cts vue svelte go rs java kt scala groovy clj rb php cs fs
    swift dart ex exs erl hs lua pl pm t R jl zig c cc cpp cxx h hpp sh bash zsh bats feature""".split()
DOCUMENTS = (".md", ".markdown", ".rst", ".adoc", ".png", ".jpg", ".jpeg", ".gif", ".svg")
SCRIPTS = (".sh", ".bash", ".zsh")


@dataclass(frozen=True)
class Snapshot:
    paths: Collection[str]
    read: Callable[[str], bytes | None]
    _texts: dict[str, str] = field(default_factory=dict[str, str], init=False, repr=False, compare=False)

    @cached_property
    def files(self) -> frozenset[str]:
        return frozenset(self.paths)

    @cached_property
    def folders(self) -> frozenset[str]:
        parents = {posixpath.dirname(path) for path in self.files} - {""}
        return frozenset(parents.union(*map(folders_above, parents)))

    def holds(self, path: str) -> bool:
        return path in self.files or path in self.folders

    def content(self, path: str) -> bytes | None:
        return self.read(path) if path in self.files else None

    def text(self, path: str) -> str:
        """For searching, not for writing back: no BOM, plain newlines, and empty when there is no file."""
        if path not in self._texts:
            content = self.content(path) or b""
            self._texts[path] = content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
        return self._texts[path]

    def outline(self, path: str) -> Outline | None:
        """None for a language that has no grammar."""
        language = language_of(path)
        return language and outline(self.content(path) or b"", language)


def folders_above(path: str) -> list[str]:
    """Outermost first: `a` and `a/b` for `a/b/c`."""
    parts = path.split("/")
    return ["/".join(parts[:end]) for end in range(1, len(parts))]


def is_code(path: str) -> bool:
    return posixpath.splitext(path)[1][1:] in _CODE


def with_ending(content: bytes | None, ending: str) -> bytes:
    """More code at the end of a file or, in Python, before the part that runs it as a program."""
    code, *program = re.split(rb"(?m)^(?=if .*__name__|[\w.]*main\()", content or b"", maxsplit=1)
    return b"\n\n".join([code.rstrip() + b"\n" + ending.encode(), *program])


def stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]
