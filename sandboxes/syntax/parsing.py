"""The one way to parse shell and source. The grammars are installed with the package."""

import ast
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from posixpath import splitext
from typing import Literal

import tree_sitter
import tree_sitter_bash
import tree_sitter_go
import tree_sitter_java
import tree_sitter_javascript
import tree_sitter_python
import tree_sitter_rust
import tree_sitter_typescript
from tree_sitter import Node

Language = Literal["bash", "go", "java", "javascript", "python", "rust", "tsx", "typescript"]
Splice = tuple[int, int, bytes]
"""Where a stretch of source starts and ends, and what takes its place."""

_GRAMMARS: dict[Language, Callable[[], object]] = {
    "bash": tree_sitter_bash.language,
    "go": tree_sitter_go.language,
    "java": tree_sitter_java.language,
    "javascript": tree_sitter_javascript.language,
    "python": tree_sitter_python.language,
    "rust": tree_sitter_rust.language,
    "tsx": tree_sitter_typescript.language_tsx,
    "typescript": tree_sitter_typescript.language_typescript,
}
_EXTENSIONS: dict[Language, tuple[str, ...]] = {
    "bash": (".sh", ".bash"),
    "go": (".go",),
    "java": (".java",),
    "javascript": (".js", ".jsx", ".cjs", ".mjs"),
    "python": (".py",),
    "rust": (".rs",),
    "tsx": (".tsx",),
    "typescript": (".ts", ".cts", ".mts"),
}

_PARSING_PYTHON = threading.Lock()
# Python's parser warns of things like "\d" in a string, and they are not ours to print.
warnings.filterwarnings("ignore", module="<project>")


def language_of(path: str) -> Language | None:
    extension = splitext(path)[1]
    return next((language for language, known in _EXTENSIONS.items() if extension in known), None)


def parse(source: bytes, language: Language) -> Node:
    """Any bytes give a tree, and `has_error` says whether the grammar read them all."""
    # A parser holds state, so threads cannot share one.
    return tree_sitter.Parser(_grammar(language)).parse(source).root_node


def python_module(text: str) -> ast.Module:
    """Python's own reading, for the values in a setup.py. In 3.11, two threads at once get a SystemError."""
    with _PARSING_PYTHON:
        return ast.parse(text, "<project>")


@cache
def _grammar(language: Language) -> tree_sitter.Language:
    return tree_sitter.Language(_GRAMMARS[language]())


def walk(root: Node, enter: Callable[[Node], bool] = lambda _: True) -> Iterator[Node]:
    """The root and all below it, in the order of the text. It does not look inside what `enter` refuses."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        if node is root or enter(node):
            pending += reversed(node.children)


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def field_of(node: Node, name: str) -> str:
    return text_of(node.child_by_field_name(name))


def spliced(source: bytes, splices: Iterable[Splice]) -> bytes:
    """The source with each stretch replaced. The stretches must not overlap."""
    parts: list[bytes] = []
    position = 0
    for start, end, text in sorted(splices, key=lambda splice: splice[:2]):
        parts += (source[position:start], text)
        position = end
    return b"".join((*parts, source[position:]))
