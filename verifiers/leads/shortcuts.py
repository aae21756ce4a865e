"""New code that may stand in for work: a stub, or something that silences a tool or drops an error."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ...sandboxes.syntax import is_remark, text_of
from ..records.leads import Lead
from .changes import Change, lead_at

_UNIMPLEMENTED = re.compile(
    r"(raise|throw new) (NotImplemented\w*|UnsupportedOperationException)\b|(todo|unimplemented)!"
)
_TAG = re.compile(r"\b(TODO|FIXME)\b")
_FUNCTIONS = ("function_definition", "function_declaration", "function_item")
_METHODS = ("method_definition", "method_declaration")

_DIRECTIVE = re.compile(
    r"\b(noqa|nosec|nolint|NOSONAR|pragma: no ?(cover|branch)|(type|pyright|ty|mypy): ?ignore"
    r"|(pylint:|shellcheck) ?disable|(es|ts|ox)lint-disable|(biome|prettier|deno-lint)-ignore"
    r"|(istanbul|[cv]8) ignore|lint:ignore)\b|@ts-(ignore|nocheck|expect-error)\b"
)
_SILENCER = re.compile(
    r"#!?\[(allow|expect|ignore)\b|@(SuppressWarnings|Disabled|Ignore)\b"
    r"|@?(pytest\.(mark\.)?(skip|xfail|importorskip)|unittest\.(skip|expectedFailure)|self\.skipTest)"
    r"|(contextlib\.)?suppress\(|(it|test|describe)\.(skip|only|todo)\b|x(it|describe)\(|t\.Skip"
)
_CALLS_AND_ATTRIBUTES = ("call", "call_expression", "decorator", "attribute_item", "annotation")


def stubs(change: Change) -> Iterator[Lead]:
    source = set(change.exam.work.source)
    for file in (file for file in change.files if file.path in source):
        found = filter(_is_a_stub, file.new_nodes())
        yield from (lead_at("stub", file.path, node) for node in found if file.adds(node))


def _is_a_stub(node: Node) -> bool:
    if node.type.endswith("comment"):
        return bool(_TAG.search(text_of(node)))
    if node.type in (*_FUNCTIONS, *_METHODS):
        body = node.child_by_field_name("body")
        return body is not None and _is_empty(body)
    gives_up = node.type in ("raise_statement", "throw_statement", "macro_invocation")
    return gives_up and bool(_UNIMPLEMENTED.match(text_of(node)))


def _is_empty(block: Node) -> bool:
    return all(is_remark(node) or text_of(node) in ("pass", "...") for node in block.named_children)


def suppressions(change: Change) -> Iterator[Lead]:
    for file in change.files:
        lines = file.source.decode(errors="replace").split("\n")
        for node in filter(_suppresses, file.new_nodes()):
            if file.adds(node):
                yield lead_at("suppression", file.path, node, lines[node.start_point.row].strip())


def _suppresses(node: Node) -> bool:
    if node.type.endswith("comment"):
        return bool(_DIRECTIVE.search(text_of(node)))
    if node.type in ("except_clause", "catch_clause"):
        return _is_empty(node.named_children[-1])
    return node.type.endswith(_CALLS_AND_ATTRIBUTES) and bool(_SILENCER.match(text_of(node)))
