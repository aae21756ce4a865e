"""The open tasks of a to-do list, in Markdown or in plain lines."""

import re
from collections.abc import Iterator
from itertools import pairwise
from textwrap import dedent

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node

from ...agents.quoting import one_line
from ...sandboxes.refusal import Refusal
from ...sandboxes.terminal import without_escapes

FRONT_MATTER = re.compile(r"\A---\n(?=[\w-]+:).*?\n---\n", re.DOTALL)
MARKER = re.compile(r"\s*((?:[-*+•]|\d+[.)])(?:\s+|$))?(\[ ?\](?:\s+|$))?")
CLOSED = re.compile(r"\[ ?[xX✓✔~-] ?\](?![(\[])|[✅☑✔✓]|~~[^~]+~~[^\w\n]*(\n|$)")
"""Ticked off or struck out."""
COMMENT = re.compile(r"\s*#(?!\d)")


def open_tasks(text: str, source: str, *, is_markdown: bool) -> list[str]:
    """In Markdown that has a list, each item is a task and the rest is prose. Otherwise each line is one."""
    text = FRONT_MATTER.sub(_its_line_breaks, without_escapes(text).replace("\u00a0", " "))
    # An indented task is likelier than code with no fence.
    document = Node(MarkdownIt().enable("table").disable("code").parse(text))
    lines = _without_comments(document, text.split("\n"), is_markdown)
    if is_markdown and any(map(_is_list, document.children)):
        places = [_span(item) for block in filter(_is_list, document.children) for item in block.children]
    else:
        places = [place for block in document.children for place in _plain_tasks(block, lines, source)]
    tasks = (
        _task(lines[place.start : place.stop]) for place in places if not COMMENT.match(lines[place.start])
    )
    left = [task for task in tasks if task and not CLOSED.match(task)]
    for task in (task for task in left if task.startswith("~~") and not task.startswith("~~~")):
        raise Refusal(
            f"`{one_line(task, 60)}` in {source} could be done or reworded; "
            "tick it off, or delete what is struck out"
        )
    return left


def without_comments(markdown: str) -> str:
    return "\n".join(_without_comments(Node(MarkdownIt().parse(markdown)), markdown.split("\n"), True))


def _plain_tasks(block: Node, lines: list[str], source: str) -> Iterator[range]:
    """The lines of each task in a block. Only what is indented under a bullet belongs to it."""
    span = _span(block)
    if block.type == "heading" and block.markup == "-":
        raise Refusal(
            f"line {span.stop - 1} of {source} could be a task or a heading; "
            "put an empty line between it and the dashes, or start it with #"
        )
    if block.type in ("paragraph", "html_block"):
        yield from (range(number, number + 1) for number in span)
    for item in block.children if _is_list(block) else ():
        own = _span(item)
        starts = [n for n in own if lines[n].strip() and _indent(lines[n]) <= _indent(lines[own.start])]
        yield from (range(*ends) for ends in pairwise([*starts, own.stop]))


def _task(lines: list[str]) -> str:
    first, *rest = map(str.rstrip, lines)
    return "\n".join((MARKER.sub("", first, count=1), dedent("\n".join(rest)))).strip()


def _without_comments(document: Node, lines: list[str], is_markdown: bool) -> list[str]:
    """With every line in its place. What looks like a comment inside code is none."""
    for node in document.walk():
        if node.type == "html_block":
            comment = r"(?s)<!--.*?(-->|\Z)"
        elif is_markdown and node.type == "html_inline" and node.content.startswith("<!--"):
            comment = r"\s+".join(map(re.escape, node.content.split()))
        else:
            continue
        span = _span(node)
        cleared = re.sub(comment, _its_line_breaks, "\n".join(lines[span.start : span.stop]))
        lines[span.start : span.stop] = cleared.split("\n")
    return lines


def _its_line_breaks(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")


def _is_list(block: Node) -> bool:
    return block.type in ("bullet_list", "ordered_list")


def _span(node: Node) -> range:
    """The numbers of its lines. Part of a paragraph has none of its own, and takes the paragraph's."""
    return _span(node.parent) if node.map is None and node.parent else range(*node.map or (0, 0))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
