"""What quotes a task, and the parts that nothing quotes. They are found by position, in any language."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise, zip_longest

from ..claims.quotes import ELLIPSIS, letters, place_in, quotes
from ..task.outline import BULLET, LEADS_IN, SENTENCE_END, Block, Outline, outline_of

ASKS_NOTHING = re.compile(r"\[[xX]\] .*|(\[ \] )?~~[^~]+~~\W*|\[[^][]+\]\(#[^()]*\)", re.DOTALL)
"""It is ticked off or struck out, or is a line in a table of contents."""
SIGNATURES = re.compile(r"([\w-]+-by: [^<>\n]+<[^<>\s]+>\s*)+", re.IGNORECASE)
"""The trailers of a commit's message that name its people."""
UNBROKEN = re.compile(r"`[^`]+`|\[[^][]*\](?=[(\[])|<!--.*?-->", re.DOTALL)
SCRAP = 6
"""Letters are counted in bytes, so that a script with a letter for each word is treated fairly."""
CLAUSE = 40
"""So much is worth listing, even if most of its sentence is quoted."""


def quotes_task(task: str, quotation: str, within: range | None = None) -> bool:
    """As the task is typed, or as it reads. `within` is in characters."""
    within = range(len(task)) if within is None else within
    return quotes(task[within.start : within.stop], quotation) or any(
        place_in(_letters_read(task, within), form) is not None
        for form in _forms(quotation, outline_of(task))
    )


def belongs_elsewhere(task: str, quotation: str, part: range) -> bool:
    """It ends in another part of the task. It may begin in one, with the words that lead into a list."""
    last = next((piece for piece in reversed(ELLIPSIS.split(quotation)) if letters(piece)), "")
    if len(part) == len(task) or quotes_task(task, last, part) or not quotes_task(task, quotation):
        return False
    return any(quotes_task(task, last, rest) for rest in (range(part.start), range(part.stop, len(task))))


def unquoted(task: str, quotations: Sequence[str], within: range | None = None) -> list[str]:
    """Neighbouring sentences of a paragraph are one part."""
    outline = outline_of(task)
    blocks = list(_sentences_by_block(task, within or range(len(task))))
    source = "".join(letters(outline.as_read(one)) for sentences, _ in blocks for one in sentences)
    quoted = _quoted_places(source, [form for one in quotations for form in _forms(one, outline)])
    parts, end = list[str](), 0
    for sentences, may_ask in blocks:
        marked: list[tuple[bool, str]] = []
        for sentence in sentences:
            start, end = end, end + len(letters(outline.as_read(sentence)))
            rest = "".join(source[place] for place in range(start, end) if place not in quoted)
            if end > start:
                marked.append((may_ask and _is_left_out(sentence, source[start:end], rest), sentence))
        for is_left_out, run in groupby(marked, key=lambda each: each[0]):
            parts += [" ".join(" ".join(sentence for _, sentence in run).split())] if is_left_out else []
    return parts


def _forms(quotation: str, outline: Outline) -> set[str]:
    """`<b>` may be markup, or code that has lost its backticks."""
    unlisted = BULLET.sub("", quotation)
    return {quotation, "\n".join(map(outline.as_read, unlisted.splitlines()))}


@lru_cache(maxsize=8)
def _letters_read(task: str, within: range) -> str:
    as_read = outline_of(task).as_read
    blocks = _sentences_by_block(task, within)
    return "".join(letters(as_read(sentence)) for sentences, _ in blocks for sentence in sentences)


def _sentences_by_block(task: str, within: range) -> Iterator[tuple[list[str], bool]]:
    """With whether the block may ask for something."""
    blocks = outline_of(task).blocks
    for block, after in zip_longest(blocks, blocks[1:]):
        end = after.start if after else len(task)
        if block.start >= within.stop or (block.start < within.start and end <= within.start):
            continue
        is_cut = block.start < within.start or end > within.stop
        text = task[max(block.start, within.start) : min(end, within.stop)] if is_cut else block.text
        if block.kind == "code":
            yield [f"```````` {text} ````````"], False
        else:
            yield _sentences(text) if block.kind == "prose" else [text], _may_ask(block, after)


def _sentences(text: str) -> list[str]:
    """None ends inside code or a link, whose halves would read differently."""
    masked = UNBROKEN.sub(lambda found: "_" * len(found[0]), text)
    ends = [0, *(found.end() for found in SENTENCE_END.finditer(masked)), len(text)]
    return [text[start:end].strip() for start, end in pairwise(ends)]


def _may_ask(block: Block, after: Block | None) -> bool:
    """A heading does so only with nothing under it."""
    if block.kind == "heading":
        return not after or (after.kind == "heading" and after.depth <= block.depth)
    asks_nothing = ASKS_NOTHING.fullmatch(block.text) or SIGNATURES.fullmatch(block.text)
    return block.kind in ("prose", "row") and not asks_nothing


def _quoted_places(source: str, quotations: Sequence[str]) -> set[int]:
    pieces = {letters(piece) for quotation in quotations for piece in ELLIPSIS.split(quotation)} - {""}
    found = (match for piece in pieces for match in re.finditer(re.escape(piece), source))
    return {place for match in found for place in range(*match.span())}


def _is_left_out(sentence: str, whole: str, rest: str) -> bool:
    size = len(rest.encode())
    return (
        not sentence.endswith(LEADS_IN)
        and size > SCRAP
        and (size * 2 > len(whole.encode()) or size >= CLAUSE)
    )
