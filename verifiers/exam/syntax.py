"""Python source, parsed as its own interpreter would read it."""

import ast
import io
import threading
import tokenize
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

Function = ast.FunctionDef | ast.AsyncFunctionDef
Place = tuple[int, int]  # a line, and a column in bytes of UTF-8, as `ast` counts them

# The parser warns of things like "\d" in a string, and they are not ours to print.
warnings.filterwarnings("ignore", module="<examined>")
# In Python 3.11.7, for one, two threads that parse at once can end in a SystemError.
_parsing = threading.Lock()


@dataclass(frozen=True)
class Module:
    tree: ast.Module
    lines: list[bytes]
    encoding: str

    def between(self, start: Place, end: Place) -> str:
        return b"".join(self.lines)[self._offset(start) : self._offset(end)].decode()

    def edited(self, edits: Iterable[tuple[Place, Place, str]]) -> bytes:
        """The file with each stretch replaced, in its own encoding."""
        source = b"".join(self.lines)
        for start, end, text in sorted(edits, reverse=True):
            source = source[: self._offset(start)] + text.encode() + source[self._offset(end) :]
        return source.decode().encode(self.encoding, errors="backslashreplace")

    def _offset(self, place: Place) -> int:
        return sum(map(len, self.lines[: place[0] - 1])) + place[1]


def tree_of(text: str) -> ast.Module:
    with _parsing:
        return ast.parse(text, "<examined>")


def parse(content: bytes) -> Module | None:
    """None for what this Python cannot read, which a newer one may."""
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
        text = content.decode(encoding)
        return Module(tree_of(text), text.encode().splitlines(keepends=True), encoding)
    except (SyntaxError, ValueError, LookupError, RecursionError, MemoryError):
        return None


def span(node: ast.stmt | ast.expr) -> tuple[Place, Place]:
    return (node.lineno, node.col_offset), (node.end_lineno or node.lineno, node.end_col_offset or 0)


def is_text(statement: ast.AST) -> bool:
    """A docstring, or another string that only stands there."""
    return isinstance(statement, ast.Expr) and string_of(statement.value) is not None


def string_of(node: ast.AST) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def last_name(node: ast.AST) -> str:
    """`c` for `c`, `a.b.c` and `a.b.c()`."""
    if isinstance(node, ast.Call):
        return last_name(node.func)
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def statements(node: ast.AST, scope: str = "") -> Iterator[tuple[str, ast.stmt]]:
    """Each statement outside functions, with the classes around it as a prefix such as `Cart.`."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt):
            yield scope, child
        if isinstance(child, ast.ClassDef):
            yield from statements(child, f"{scope}{child.name}.")
        elif not isinstance(child, Function | ast.expr):
            yield from statements(child, scope)
