"""A task as the blocks of its Markdown. Plain text is Markdown too."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from html import unescape
from typing import Any, Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token

BLOCKS = MarkdownIt("js-default", {"html": True}).disable("inline")
INLINE = MarkdownIt("js-default", {"html": True})
LINKS = MarkdownIt("js-default", {"html": True, "inline_definitions": True, "store_labels": True})
LINKS.validateLink = lambda url: True  # A definition is hidden whatever it points to.
LINE_END = re.compile(r"\r\n?|\n")
FRONT_MATTER = re.compile(r"\A(---|\+\+\+)\s*\n(?=[\w-]+ ?[:=]).*?\n(\1|\.\.\.)[ \t\r]*$", re.DOTALL | re.M)
ITS_TITLE = re.compile(r"""^title ?[:=] *["']?(\w.*?)["']?\s*$""", re.MULTILINE | re.IGNORECASE)
TAG = re.compile(r"<!--.*?(?:-->|\Z)|</?[a-zA-Z][^<>]*>", re.DOTALL)
BULLET = re.compile(r"^\s*(?:[-*+]|\d+[.)]) +", re.MULTILINE)
BOX_OR_FOOTNOTE = re.compile(r"^\[[ xX]\] |\[\^[\w-]+\]")
SENTENCE_END = re.compile(
    r"(?<=[.!?;।؟])\s+|(?<=[\u3002\uff01\uff1f\uff1b])|(?<=\|)\n|\n(?=\s*(?:•|\(?\w{1,3}\)|\d+(?:\.\d+)+) )"
)
LEADS_IN = (":", "\uff1a", ":**")

Kind = Literal["heading", "prose", "columns", "row", "code", "front matter"]


@dataclass(frozen=True)
class Block:
    kind: Kind
    start: int
    """Where its first line begins in the task."""
    depth: int
    """A heading's level, or how deep it lies in lists and quotations."""
    text: str

    @property
    def leads_in(self) -> bool:
        return self.kind in ("heading", "columns") or self.text.endswith(LEADS_IN)


@dataclass(frozen=True)
class Outline:
    blocks: tuple[Block, ...]
    links: dict[str, Any]
    """What `[text][name]` points to."""

    def as_read(self, markdown: str) -> str:
        """Its words as a reader sees them, with no tags, link targets or boxes."""
        (line,) = INLINE.parseInline(BOX_OR_FOOTNOTE.sub("", markdown), {"references": self.links})
        seen = (token for token in line.children or () if token.type != "html_inline")
        return "".join(token.content if not token.type.endswith("break") else " " for token in seen)


@lru_cache(maxsize=64)
def outline_of(task: str) -> Outline:
    front = FRONT_MATTER.match(task)
    begins = front.end() if front else 0
    starts = [begins, *(found.end() for found in LINE_END.finditer(task, begins)), len(task)]
    found: dict[str, Any] = {}
    tokens = BLOCKS.parse(task[begins:].replace("\u00a0", " "), found)
    before = [Block("front matter", 0, 0, front[0])] if front else []
    return Outline((*before, *_blocks(tokens, task, starts)), found.get("references", {}))


def gist(task: str) -> str:
    """For where there is one line: a document's title, or else the task from its first words on."""
    for place, block in enumerate(blocks := outline_of(task).blocks):
        if block.kind == "front matter":
            if title := ITS_TITLE.search(block.text):
                return title[1]
        elif block.kind != "heading":
            return task[block.start :] if block.start else task
        elif len(block.text.split()) > 1 or not block.text.isascii():
            return block.text
        else:  # "Summary" names nothing.
            words = next((one.text for one in blocks[place:] if one.kind == "prose"), "")
            return ": ".join(filter(None, (block.text, " ".join(words.split()))))
    return task


def without_unused_definitions(markdown: str) -> str:
    """No page shows `[name]: target "words"`. Of those that a link uses, the first of each name stays."""
    lines, tokens = LINE_END.split(markdown), LINKS.parse(markdown)
    used = {child.meta.get("label") for token in tokens for child in token.children or ()}
    for token in tokens:
        if token.type == "definition" and token.map:
            if token.meta["id"] not in used:
                lines[slice(*token.map)] = [""] * len(range(*token.map))
            used.discard(token.meta["id"])
    return "\n".join(lines)


def _blocks(tokens: list[Token], task: str, starts: list[int]) -> Iterator[Block]:
    for place, token in enumerate(tokens):
        first, last = (starts[line] for line in token.map or (0, 0))
        match token.type:
            case "heading_open":
                yield Block("heading", first, int(token.tag[1]), tokens[place + 1].content)
            case "paragraph_open":
                yield Block("prose", first, token.level, tokens[place + 1].content)
            case "tr_open":
                kind = "columns" if tokens[place - 1].type == "thead_open" else "row"
                yield Block(kind, first, token.level, task[first:last].strip())
            case "html_block" if (text := unescape(TAG.sub(" ", token.content))).strip():
                yield from _lines_of(text, first, token.level)
            case "code_block" if BULLET.match(token.content):  # A list that is indented too far.
                yield from _lines_of(BULLET.sub("", token.content), first, token.level)
            case "fence" | "code_block":
                yield Block("code", first, token.level, token.content)
            case _:
                pass


def _lines_of(text: str, start: int, depth: int) -> Iterator[Block]:
    return (Block("prose", start, depth, line.strip()) for line in text.splitlines() if line.strip())
