"""New code that tells a tool to look away, or that drops an error."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ...sandboxes.syntax import text_of
from ..records.leads import Lead
from .changes import Change, lead_at
from .stubs import is_empty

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


def suppressions(change: Change) -> Iterator[Lead]:
    for file in change.files:
        lines = file.source.decode(errors="replace").split("\n")
        for node in filter(_suppresses, file.new_nodes()):
            if change.adds(file, node):
                yield lead_at("suppression", file.path, node, lines[node.start_point.row].strip())


def _suppresses(node: Node) -> bool:
    if node.type.endswith("comment"):
        return bool(_DIRECTIVE.search(text_of(node)))
    if node.type in ("except_clause", "catch_clause"):
        return is_empty(node.named_children[-1])
    return node.type.endswith(_CALLS_AND_ATTRIBUTES) and bool(_SILENCER.match(text_of(node)))
