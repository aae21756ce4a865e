"""Find, by experiment, the changed modules that a check imports to do its asserting.

With the base's version of such a module the check fails on the work. It passes once that version's assertions
are taken out, and also once its functions do nothing at all, so it wants no result of them.
"""

import posixpath
from collections.abc import Collection, Iterable, Iterator

from tree_sitter import Node

from ....sandboxes.receipts import Receipt
from ....sandboxes.syntax import Outline, Splice, field_of, language_of, spliced, walk
from ..checks.grading import files_of_tests, red_in
from ..files.declared import ENTRY_POINTS, is_declared
from ..files.roles import words_in
from ..files.snapshot import stem
from ..files.work import Work
from ..knockout.edits import in_front
from ..knockout.trial import Run

_NOTHING = {"python": b"None", "javascript": b"void 0", "typescript": b"void 0"}
_LEAVES = {"python": "return", "javascript": "return;", "typescript": "return undefined as never;"}
_FAILING_STATEMENTS = ("assert_statement", "raise_statement", "throw_statement")
_FAILING_CALLS = {"expect", "fail", "exit", "_exit"}


def helpers_among(paths: Collection[str], work: Work, usual: Receipt, run: Run) -> set[str]:
    """`usual` is the check's run on the work with nothing replaced."""

    def is_a_helper(path: str) -> bool:
        old = work.base.outline(path)
        assert old
        idle, lenient = (spliced(old.source, edit(old)) for edit in (_doing_nothing, _without_assertions))

        def passes_with(version: bytes) -> bool:
            return red_in(run({path: version})) <= red_in(usual)

        if lenient == old.source:
            return False
        return passes_with(idle) and passes_with(lenient) and not passes_with(old.source)

    return set(filter(is_a_helper, _imported(paths, work, usual)))


def _imported(paths: Collection[str], work: Work, run: Receipt) -> Iterator[str]:
    """Outside any package. Tests name every module of a product, so for them it must lie at the root."""

    def names(files: Iterable[str]) -> set[str]:
        texts = (work.base.text(path) for path in files if path in work.base.files)
        return {part for word in words_in(" ".join(texts)) for part in word.replace(".", "/").split("/")}

    scripts, old = run.scripts or (), work.base.files
    modules = [
        path for path in paths if path in old and path not in scripts and language_of(path) in _NOTHING
    ]
    if not modules:
        return
    in_scripts = names(script for script in scripts if not is_declared(script, ENTRY_POINTS))
    in_tests = names(files_of_tests(run))
    for path in modules:
        folder = posixpath.dirname(path)
        is_packaged = folder and posixpath.join(folder, "__init__.py") in old
        if not is_packaged and (stem(path) in in_scripts or (not folder and stem(path) in in_tests)):
            yield path


def _without_assertions(file: Outline) -> Iterator[Splice]:
    for node in walk(file.root, lambda node: not _fails_on_purpose(node)):
        if _fails_on_purpose(node):
            end = b";" if node.type == "throw_statement" else b""
            yield node.start_byte, node.end_byte, _NOTHING[file.language] + end


def _fails_on_purpose(node: Node) -> bool:
    if node.type not in ("call", "call_expression"):
        return node.type in _FAILING_STATEMENTS
    called = field_of(node, "function").partition("(")[0].split(".")
    return any(name in _FAILING_CALLS or name.startswith("assert") for name in called)


def _doing_nothing(file: Outline) -> Iterator[Splice]:
    for body in (each.code for each in file.definitions if each.is_function and each.code):
        if body.type in ("block", "statement_block"):
            yield from in_front(file, body, _LEAVES[file.language])
        else:
            yield body.start_byte, body.end_byte, _NOTHING[file.language]
