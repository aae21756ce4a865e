"""Rust keeps tests among its source. Find them, and move them from one version of a file to another."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass

from .snapshot import Snapshot, stem

_OPAQUE = re.compile(
    r"""//[^\n]*|/\*|\b[bc]?r(\#*)".*?"\1|"(?:\\.|[^"\\])*"|'(?:\\(?:u\{\w*\}|x..|.)|[^'\\])'""", re.S
)
_ATTRIBUTE = re.compile(r"\s*#\s*(!?)\s*\[")
_FOR_TESTS = re.compile(
    r"#\[(?:cfg\((?:all\((?:[^()]*,|.*\),)?)?test[,)]|(?:\w+::)*(?:\w+_)?(?:test|rstest|test_case|quickcheck|bench)[\](])"
)
_NAMED = re.compile(
    r"(?:pub\s*(?:\([^)]*\))?\s*|(?:async|unsafe|extern|const(?=\s+(?:fn|unsafe|async)))\s+)*"
    r"(fn|mod|struct|enum|union|trait|type|const|static|macro_rules\s*!)\s*(?:mut\s+)?([\w#]+)"
)
_ENDS_AT_SEMICOLON = re.compile(
    r"(?:pub\s*(?:\([^)]*\))?\s*)?(?:use|static|type|const(?!\s+(?:fn|unsafe|async)))\b"
)
_DOC_LINE = re.compile(r"^[ \t]*//[/!](.*)\n", re.M)
_DEEPEST_MODULE = 30


@dataclass(frozen=True)
class _Item:
    key: tuple[str, ...]  # the modules and impl blocks around it, then its own kind and name
    start: int  # of its comments, straight after the item before
    code: int  # of its first attribute or word
    end: int
    for_tests: bool


def transplant(host: str, donor: str) -> str:
    """The host's code with the donor's tests: test modules, test functions and examples in doc comments."""
    own, given = list(_items(host)), list(_items(donor))
    edits: list[tuple[int, int, str]] = []
    wanted: dict[tuple[str, ...], str] = {}
    for item in given:
        if item.for_tests:
            wanted[item.key] = wanted.get(item.key, "") + donor[item.start : item.end]
    source = {item.key: donor[item.start : item.code] for item in given if not item.for_tests}
    # A test module that has lost its `#[cfg(test)]` is still the one to replace.
    replaced = wanted.keys() - source.keys()
    for item in own:
        if edits and item.start < edits[-1][1]:
            continue
        if item.for_tests or item.key in replaced:
            edits.append((item.start, item.end, wanted.pop(item.key, "")))
        elif _examples(source.get(item.key, "")) - _examples(host[item.start : item.code]):
            edits.append((item.start, item.code, source[item.key]))
    ends = {item.key: item.end - 1 for item in own if host[item.end - 1] == "}"} | {(): len(host)}
    for key, text in wanted.items():
        at = ends.get(key[:-1])
        if at is not None and not any(start < at < end for start, end, _ in edits):
            edits.append((at, at, f"\n{text}\n"))
    for start, end, text in sorted(edits, key=lambda edit: edit[:2])[::-1]:
        host = host[:start] + text + host[end:]
    return host


def same_tests(old: str, new: str) -> bool:
    """Whether the tests are the same, wherever they stand, and no example in a doc comment was changed."""
    before, after = list(_items(old)), list(_items(new))
    docs = {item.key: new[item.start : item.code] for item in after}
    return _tests(old, before) == _tests(new, after) and all(
        _examples(old[item.start : item.code]) <= _examples(docs[item.key])
        for item in before
        if item.key in docs
    )


def is_only_for_tests(path: str, tree: Snapshot) -> bool:
    """Whether the whole file is compiled for tests alone, as after `#[cfg(test)] mod helpers;`."""
    if re.search(r"(?m)^#!\[cfg\(test\)\]", tree.text(path)):
        return True
    module = posixpath.dirname(path) if path.endswith("/mod.rs") else path.removesuffix(".rs")
    folder = posixpath.dirname(module)
    parents = [f"{folder}.rs", *(posixpath.join(folder, name) for name in ("mod.rs", "lib.rs", "main.rs"))]
    for parent in parents:
        if parent != path and parent in tree.files:
            declared = [item for item in _items(tree.text(parent)) if item.key == (f"mod {stem(module)}",)]
            if declared:
                inherits = bool(folder) and parent in parents[:2] and is_only_for_tests(parent, tree)
                return inherits or all(item.for_tests for item in declared)
    return False


def without_tests(text: str) -> str:
    """The code alone, with comments and literals blanked."""
    return _blanked(transplant(text, ""))


def _tests(text: str, items: list[_Item]) -> list[tuple[tuple[str, ...], str]]:
    return sorted((item.key, text[item.code : item.end]) for item in items if item.for_tests)


def _examples(comments: str) -> set[str]:
    lines = "\n".join(line.strip() for line in _DOC_LINE.findall(comments))
    blocks: list[tuple[str, str]] = re.findall(r"(?ms)^```([^\n]*)\n(.*?)^```", lines)
    return {how + code for how, code in blocks if re.fullmatch(r"(rust|should_panic|edition\d+|[, ])*", how)}


def _blanked(text: str) -> str:
    """The same length of text, with spaces for comments and literals, whose brackets do not count."""
    parts: list[str] = []
    at = 0
    while found := _OPAQUE.search(text, at):
        end = found.end()
        depth = int(found[0] == "/*")
        while depth:
            mark = re.compile(r"/\*|\*/|\Z").search(text, end)
            end = mark.end() if mark else len(text)
            depth = depth + (1 if mark[0] == "/*" else -1) if mark and mark[0] else 0
        parts += [text[at : found.start()], " " * (end - found.start())]
        at = end
    return "".join([*parts, text[at:]]).replace("\ufeff", " ")


def _items(text: str) -> Iterator[_Item]:
    return _items_between(_blanked(text), 0, len(text), ())


def _items_between(code: str, at: int, end: int, scope: tuple[str, ...]) -> Iterator[_Item]:
    while first := re.compile(r"\S").search(code, at, end):
        head = first.start()
        while attribute := _ATTRIBUTE.match(code, head, end):
            head = _past_brackets(code, attribute.end() - 1, end)
            if attribute[1]:
                break
        if attribute:
            # `#![...]` belongs to the module, not to the next item.
            yield _Item((*scope, code[first.start() : head]), at, first.start(), head, for_tests=False)
            at = head
            continue
        body, stop = _extent(code, head, end)
        header = " ".join(code[head : body or stop].split())
        named = _NAMED.match(header)
        key = (*scope, f"{named[1]} {named[2]}" if named else header)
        attributes = "".join(code[first.start() : head].split())
        for_tests = bool(
            _FOR_TESTS.search(attributes) or re.match(r"(\w+::)?(proptest|quickcheck) ?!", header)
        )
        yield _Item(key, at, first.start(), stop, for_tests)
        nests = re.match(r"mod |trait |(unsafe )?impl\b", key[-1]) and len(scope) < _DEEPEST_MODULE
        if body and nests and not for_tests:
            yield from _items_between(code, body + 1, stop - 1, key)
        at = stop


def _extent(code: str, at: int, end: int) -> tuple[int | None, int]:
    """Where an item's braces open, if it ends with them, and where it ends."""
    braces_end_it = not _ENDS_AT_SEMICOLON.match(code[at : at + 200].lstrip())
    while mark := re.compile(r"[;{(\[]").search(code, at, end):
        if mark[0] == ";":
            return None, mark.end()
        at = _past_brackets(code, mark.start(), end)
        if mark[0] == "{" and braces_end_it:
            return mark.start(), at
    return None, end


def _past_brackets(code: str, at: int, end: int) -> int:
    depth = 0
    for bracket in re.compile(r"[][(){}]").finditer(code, at, end):
        depth += 1 if bracket[0] in "[({" else -1
        if not depth:
            return bracket.end()
    return end
