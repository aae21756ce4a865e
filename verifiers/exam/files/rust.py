"""Rust keeps tests among its source. Finds them, and moves them from one version of a file to another."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from ....sandboxes.syntax import Splice, parse, spliced, text_of, walk
from .snapshot import Snapshot, stem

_FOR_TESTS = re.compile(
    r"#\[(?:cfg\((?:all\((?:[^()]*,|.*\),)?)?test[,)]|(?:\w+::)*(?:\w+_)?(?:test|rstest|test_case|quickcheck|bench)[\](])"
)
_TEST_MACRO = re.compile(r"(\w+::)?(proptest|quickcheck) ?!")
_DOC_LINE = re.compile(rb"^[ \t]*//[/!](.*)\n", re.M)
_DEEPEST_MODULE = 30


@dataclass(frozen=True)
class _Item:
    key: tuple[str, ...]  # the modules and impl blocks around it, then its own kind and name
    start: int  # of its comments, straight after the item before
    code: int  # of its first attribute or word
    end: int
    for_tests: bool


def transplant(host_text: str, donor_text: str) -> str:
    """The host's code with the donor's tests: test modules, test functions and examples in doc comments."""
    host, donor = _encoded(host_text), _encoded(donor_text)
    own, given = _items(host), _items(donor)
    edits: list[Splice] = []
    wanted: dict[tuple[str, ...], bytes] = {}
    for item in given:
        if item.for_tests:
            wanted[item.key] = wanted.get(item.key, b"") + donor[item.start : item.end]
    comments = {item.key: donor[item.start : item.code] for item in given if not item.for_tests}
    # A test module that has lost its `#[cfg(test)]` is still the one to replace.
    replaced = wanted.keys() - comments.keys()
    for item in own:
        if edits and item.start < edits[-1][1]:
            continue
        if item.for_tests or item.key in replaced:
            edits.append((item.start, item.end, wanted.pop(item.key, b"")))
        elif _examples(comments.get(item.key, b"")) - _examples(host[item.start : item.code]):
            edits.append((item.start, item.code, comments[item.key]))
    ends = {item.key: item.end - 1 for item in own if host.startswith(b"}", item.end - 1)} | {(): len(host)}
    for key, text in wanted.items():
        at = ends.get(key[:-1])
        if at is not None and not any(start < at < end for start, end, _ in edits):
            edits.append((at, at, b"\n%b\n" % text))
    return spliced(host, edits).decode(errors="surrogateescape")


def same_tests(old_text: str, new_text: str) -> bool:
    """Whether the tests are the same, wherever they stand, and no example in a doc comment was changed."""
    old, new = _encoded(old_text), _encoded(new_text)
    before, after = _items(old), _items(new)
    docs = {item.key: new[item.start : item.code] for item in after}
    return _tests(old, before) == _tests(new, after) and all(
        _examples(old[item.start : item.code]) <= _examples(docs[item.key])
        for item in before
        if item.key in docs
    )


def test_spans(source: bytes) -> list[tuple[int, int]]:
    return [(item.code, item.end) for item in _items(source) if item.for_tests]


def is_only_for_tests(path: str, tree: Snapshot) -> bool:
    """Whether the whole file is compiled for tests alone, as after `#[cfg(test)] mod helpers;`."""
    if re.search(r"(?m)^#!\[cfg\(test\)\]", tree.text(path)):
        return True
    module = posixpath.dirname(path) if path.endswith("/mod.rs") else path.removesuffix(".rs")
    folder = posixpath.dirname(module)
    parents = [f"{folder}.rs", *(posixpath.join(folder, name) for name in ("mod.rs", "lib.rs", "main.rs"))]
    for parent in parents:
        items = _items(tree.content(parent) or b"") if parent != path else []
        if declared := [item for item in items if item.key == (f"mod_item {stem(module)}",)]:
            inherits = bool(folder) and parent in parents[:2] and is_only_for_tests(parent, tree)
            return inherits or all(item.for_tests for item in declared)
    return False


def without_tests(text: str) -> str:
    """The code alone, without its comments and strings."""
    code = _encoded(transplant(text, ""))

    def is_code(node: Node) -> bool:
        return not node.type.endswith(("comment", "string_literal"))

    others = (node for node in walk(parse(code, "rust"), is_code) if not is_code(node))
    return spliced(code, ((node.start_byte, node.end_byte, b" ") for node in others)).decode(errors="replace")


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _tests(source: bytes, items: list[_Item]) -> list[tuple[tuple[str, ...], bytes]]:
    return sorted((item.key, source[item.code : item.end]) for item in items if item.for_tests)


def _examples(comments: bytes) -> set[bytes]:
    lines = b"\n".join(line.strip() for line in _DOC_LINE.findall(comments))
    blocks: list[tuple[bytes, bytes]] = re.findall(rb"(?ms)^```([^\n]*)\n(.*?)^```", lines)
    return {how + code for how, code in blocks if re.fullmatch(rb"(rust|should_panic|edition\d+|[, ])*", how)}


def _items(source: bytes) -> list[_Item]:
    return list(_items_in(parse(source, "rust"), 0, ()))


def _items_in(holder: Node, start: int, scope: tuple[str, ...]) -> Iterator[_Item]:
    attributes: list[Node] = []
    for node in holder.named_children:
        if node.type == "attribute_item":
            attributes.append(node)
        elif not node.type.endswith("comment"):
            key = (*scope, _header(node))
            marks = "".join("".join(map(text_of, attributes)).split())
            for_tests = bool(_FOR_TESTS.search(marks) or _TEST_MACRO.match(key[-1]))
            yield _Item(key, start, (*attributes, node)[0].start_byte, node.end_byte, for_tests)
            body = node.child_by_field_name("body")
            if body and body.type == "declaration_list" and not for_tests and len(scope) < _DEEPEST_MODULE:
                yield from _items_in(body, body.start_byte + 1, key)
            start, attributes = node.end_byte, []


def _header(item: Node) -> str:
    if name := item.child_by_field_name("name"):
        return f"{item.type} {text_of(name)}"
    text = text_of(item)
    return " ".join((text if item.type == "use_declaration" else text.partition("{")[0]).split())
