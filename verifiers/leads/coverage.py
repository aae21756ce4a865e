"""Which changed statements a check runs. Each leaves a mark, so the image needs no coverage tool."""

import shlex
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from tree_sitter import Node

from ...sandboxes.receipts import Receipt
from ...sandboxes.syntax import Language, Splice, is_remark, spliced, text_of, walk
from ..case import FreshRunner
from ..exam.files.rust import test_spans
from ..records.leads import Lead
from .changes import ChangedFile, lead_at
from .experiments import quietly

BLOCKS = ("block", "statement_block", "constructor_body", "statement_list")
_UNMARKED = (
    *("_definition", "_item", "function_declaration", "import_statement", "import_from_statement"),
    *("_clause", "_list", "label", "constructor_invocation"),
)
_FOLDER = "COUNTERSIGN_MARKS_FOLDER"
_SCRIPT_MARK = 'globalThis.__ranN ??= [__fs.mkdirSync("PATH", { recursive: true })];'
MARKS: dict[Language, str] = {
    "python": '"ranN" in __import__("sys").__dict__ or '
    '__import__("sys").__dict__.update(ranN=__import__("_io").open("PATH", "w").close())',
    "javascript": _SCRIPT_MARK,
    "typescript": _SCRIPT_MARK,
    "tsx": _SCRIPT_MARK,
    "go": '__os.Mkdir("PATH", 0700);',
    "rust": 'let _ = std::fs::create_dir("PATH");',
    "java": 'new java.io.File("PATH").mkdir();',
}


class Statement(NamedTuple):
    file: ChangedFile
    node: Node

    def own_nodes(self) -> Iterator[Node]:
        """Its tokens, but for those of the statements inside it."""
        return (node for node in walk(self.node, lambda node: node.type not in BLOCKS) if not node.children)


def changed_statements(file: ChangedFile) -> Iterator[Statement]:
    tests = test_spans(file.source) if file.language == "rust" else []
    for node in file.new_nodes() if file.language in MARKS else ():
        if _takes_a_mark(node) and not any(start <= node.start_byte < end for start, end in tests):
            statement = Statement(file, node)
            if any(file.is_new(part) for part in statement.own_nodes() if not is_remark(part)):
                yield statement


def _takes_a_mark(node: Node) -> bool:
    if not (node.is_named and node.parent and node.parent.type in BLOCKS) or is_remark(node):
        return False
    before, owner = node.prev_named_sibling, node.parent.parent
    follows_an_attribute = before is not None and before.type == "attribute_item"
    is_a_field = owner is not None and owner.type == "class_definition"
    return not (
        node.type.endswith(_UNMARKED) or follows_an_attribute or is_a_field or _is_in_a_constant(node)
    )


def _is_in_a_constant(node: Node) -> bool:
    """Rust works those out as it compiles, when no file can be made."""
    outer = node.parent
    while outer and not outer.type.endswith("_item"):
        outer = outer.parent
    return outer is not None and "const" in text_of(outer).partition("(")[0].split()


def those_run(statements: Sequence[Statement], check: Receipt, runner: FreshRunner) -> set[Statement] | None:
    """None if the check fails with the marks in place, since it may then have stopped early."""
    marked = {
        file.path: spliced(file.source, [*_header(file), *(_mark(each, number) for number, each in own)])
        for file, own in groupby(enumerate(statements), lambda pair: pair[1].file)
    }
    command = f"""marks=$(mktemp -d) copy=$(mktemp)
for file in {shlex.join(f"./{path}" for path in marked)}; do
    LC_ALL=C sed "s|{_FOLDER}|$marks|g" "$file" >"$copy" && cat "$copy" >"$file"
done
{quietly(check)} && ls "$marks"
"""
    run = runner.runs(runner.repository.edit(check.tree_before, marked), command, "probe")[0]
    if run.exit_code != 0 or run.omitted_bytes:
        return None
    marks = set(run.output.split())
    return {each for number, each in enumerate(statements) if str(number) in marks}


def _mark(statement: Statement, number: int) -> Splice:
    file, node = statement
    mark = MARKS[file.language].replace("ranN", f"ran{number}").replace("PATH", f"{_FOLDER}/{number}")
    start, gap = node.start_byte, b" "
    if file.language == "python":
        indent = file.source[start - node.start_point.column : start]
        gap = b"; " if indent.strip() else b"\n" + indent
    return start, start, mark.encode() + gap


def _header(file: ChangedFile) -> Iterator[Splice]:
    """The import that a mark needs."""
    parts = file.root.named_children
    if file.language == "go":
        for end in (part.end_byte for part in parts if part.type == "package_clause"):
            yield end, end, b'; import __os "os"'
    elif MARKS[file.language] == _SCRIPT_MARK:
        is_a_module = any(part.type in ("import_statement", "export_statement") for part in parts)
        line = b'import * as __fs from "fs";' if is_a_module else b'var __fs = require("fs");'
        is_strict = b'"use strict";' if "use strict" in text_of(parts[0]) and is_remark(parts[0]) else b""
        start = parts[0].end_byte + 1 if parts[0].type == "hash_bang_line" else 0
        yield start, start, b"// @ts-nocheck\n%b%b\n" % (is_strict, line)


def not_run(statements: Sequence[Statement], ran: set[Statement]) -> Iterator[Lead]:
    """Only the first in each block: what follows it there did not run either."""
    covered_by: dict[str, Node] = {}
    for file, node in (each for each in statements if each not in ran):
        block = covered_by.get(file.path)
        if not (block and node.end_byte <= block.end_byte):
            covered_by[file.path] = node.parent or node
            yield lead_at("not_run", file.path, node)
