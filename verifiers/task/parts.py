"""Cut a long task into parts, and shorten one for a reader who cannot be given all of it."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, pairwise, zip_longest
from typing import NamedTuple

from ...agents.quoting import clip
from .outline import SENTENCE_END, Block, outline_of

MOST_SENTENCES = 50
"""In a part. Their checks must fit in one reply."""
INSIDE_A_BLOCK = re.compile(rf"{SENTENCE_END.pattern}|\n(?![ \t>]*[a-z]+ )")
"""A line may be a requirement with no full stop, unless it starts as the middle of a sentence does."""
BETWEEN_BLOCKS, AFTER_A_LEAD_IN, BETWEEN_SENTENCES, IN_CODE = 10, 200, 300, 400
WORD = re.compile(r"\w{3,}")
GAP = "[…]\n"
CLIP_MARK = 50


class Cut(NamedTuple):
    place: int
    harm: int
    """Least at a heading of the first level."""
    may_ask: bool
    """What follows could be a requirement."""


def part_from(task: str, start: int, longest: int) -> range:
    """All the rest if it is short. Or else it ends where the task's structure is harmed least."""
    cuts = [cut for cut in _cuts(task) if cut.place >= start]
    asking = [cut.place for cut in cuts if cut.may_ask]
    end = min(start + longest, *asking[MOST_SENTENCES:], len(task))
    if end == len(task):
        return range(start, end)
    fair = [cut for cut in cuts if start + (end - start) // 3 < cut.place <= end]
    return range(start, min(fair, key=lambda cut: (cut.harm, -cut.place)).place if fair else end)


def sentences_in(task: str, part: range) -> int:
    return sum(cut.may_ask and cut.place in part for cut in _cuts(task))


def abridged(task: str, limit: int, about: str, at: int | None = None) -> str:
    """Its start, end and headings, what shares rare words with `about`, and what leads up to `at`."""
    if len(task) <= limit:
        return task
    blocks = {block.start: block for block in outline_of(task).blocks}
    texts = {start: task[start:end] for start, end in pairwise(sorted({0, *blocks, len(task)}))}
    words = {start: set(WORD.findall(text.casefold())) for start, text in texts.items()}
    spread, wanted = Counter(chain(*words.values())), set(WORD.findall(about.casefold()))
    related = sorted(
        texts, key=lambda start: -sum(1 / spread[word] for word in sorted(words[start] & wanted))
    )
    headings = [start for start, block in blocks.items() if block.kind == "heading"]
    before = [start for start in reversed(blocks) if start < (at or 0)]
    leading = [start for start in before if blocks[start].leads_in][:3]
    headings.sort(key=lambda start: blocks[start].depth)
    choices = zip_longest(leading + before, related, texts, reversed(texts), headings)
    share = max(limit // min(len(texts), 3) - CLIP_MARK, 1)
    kept: dict[int, str] = {}
    room = limit - len(GAP)
    for start in chain(*choices):
        if start is not None and start not in kept and not (at is not None and at <= start < at + len(about)):
            text = clip(texts[start], share)
            if len(text) + len(GAP) <= room:
                kept[start], room = text, room - len(text) - len(GAP)
    return re.sub(f"(?:{re.escape(GAP)})+", GAP, "".join(kept.get(start, GAP) for start in texts))


def _cuts(task: str) -> Iterator[Cut]:
    blocks = list({block.start: block for block in outline_of(task).blocks}.values())
    ends = [*(block.start for block in blocks[1:]), len(task)]
    for before, block, end in zip((None, *blocks), blocks, ends, strict=False):
        yield Cut(block.start, _harm_before(block, before), block.kind in ("heading", "prose", "row"))
        if block.kind in ("prose", "code"):
            own = task[block.start : end].rstrip()
            is_prose = block.kind == "prose"
            for found in (INSIDE_A_BLOCK if is_prose else re.compile("\n")).finditer(own):
                if found.end() < len(own) and not own[: found.start()].strip(" >.").isdecimal():
                    yield Cut(block.start + found.end(), BETWEEN_SENTENCES if is_prose else IN_CODE, is_prose)


def _harm_before(block: Block, before: Block | None) -> int:
    if block.kind == "code" or (before and before.leads_in):
        return AFTER_A_LEAD_IN
    return block.depth if block.kind == "heading" else BETWEEN_BLOCKS + block.depth
