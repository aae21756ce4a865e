"""New code that holds the place of work: an empty function, or a language's own mark for it."""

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


def stubs(change: Change) -> Iterator[Lead]:
    source = set(change.exam.work.source)
    for file in (file for file in change.files if file.path in source):
        found = filter(_is_a_stub, file.new_nodes())
        yield from (lead_at("stub", file.path, node) for node in found if change.adds(file, node))


def _is_a_stub(node: Node) -> bool:
    if node.type.endswith("comment"):
        return bool(_TAG.search(text_of(node)))
    if node.type in (*_FUNCTIONS, *_METHODS):
        body = node.child_by_field_name("body")
        return body is not None and is_empty(body)
    gives_up = node.type in ("raise_statement", "throw_statement", "macro_invocation")
    return gives_up and bool(_UNIMPLEMENTED.match(text_of(node)))


def is_empty(block: Node) -> bool:
    return all(is_remark(node) or text_of(node) in ("pass", "...") for node in block.named_children)
