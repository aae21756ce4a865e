"""Edits that make tests do nothing, to tell a test's own failure from its fixture's."""

from collections.abc import Collection, Iterable, Iterator

from tree_sitter import Node

from ....sandboxes.syntax import Outline, Splice, spliced, text_of, walk
from ...case import Edits
from ..checks.contested import bare_name
from ..files.snapshot import Snapshot
from .edits import in_front
from .languages import DIALECTS

# Go and Rust have no fixtures that run apart from the test.
_LEAVES = {"python": "return", "java": "if (true) return;"}
_GROUPS = ("describe", "suite", "context")
_CALLBACKS = ("arrow_function", "function_expression")


def emptied(now: Snapshot, paths: Iterable[str], tests: Collection[str]) -> Edits:
    """`tests` are ids. Their fixtures and hooks still run."""
    edits: dict[str, bytes] = {}
    for path in paths:
        if (file := now.outline(path)) and file.language in DIALECTS:
            find = _functions if file.language in _LEAVES else _callbacks
            if splices := list(find(file, tests)):
                edits[path] = spliced(file.source, splices)
    return edits


def _functions(file: Outline, tests: Collection[str]) -> Iterator[Splice]:
    names = {bare_name(test.partition("(")[0]) for test in tests}
    for each in file.definitions:
        if each.is_function and each.code and each.name in names:
            yield from in_front(file, each.code, _LEAVES[file.language])


def _callbacks(file: Outline, tests: Collection[str]) -> Iterator[Splice]:
    """The old one stays behind a condition, so that all it imports is still used."""
    titles = {test.partition("::")[2].rpartition(" > ")[2] for test in tests}
    calls = [node for node in walk(file.root) if node.type == "call_expression" and _callback_of(node)]
    chosen = [call for call in calls if _title(call) in titles and _root_name(call) not in _GROUPS]
    if titles - set(map(_title, chosen)):  # A title that is worked out at run time.
        chosen += [call for call in calls if call not in chosen and _root_name(call) in ("it", "test")]
    for callback in filter(None, map(_callback_of, chosen)):
        # Fixtures are asked for by a pattern. Any other parameter may be a `done` that must be called.
        parameters = callback.child_by_field_name("parameters")
        first = text_of(parameters.named_children[0]) if parameters and parameters.named_children else ""
        idle = f"({first if first.startswith('{') else ''}) => {{}}"
        always = DIALECTS[file.language].conditions[0]
        yield callback.start_byte, callback.start_byte, f"{always} ? {idle} : ".encode()


def _arguments(call: Node) -> list[Node]:
    listed = call.child_by_field_name("arguments")
    return listed.named_children if listed else []


def _callback_of(call: Node) -> Node | None:
    return next((each for each in _arguments(call)[1:] if each.type in _CALLBACKS), None)


def _title(call: Node) -> str:
    return text_of(_arguments(call)[0])[1:-1]


def _root_name(call: Node) -> str:
    """It is `test` for `test.each(rows)(title, callback)`."""
    return next((text_of(node) for node in walk(call) if node.type == "identifier"), "")
