"""The sentences of a summary, in any language, with its Markdown left as it is."""

import re
from collections.abc import Callable, Collection

from ....verifiers.claims.quotes import either_quotes

FULL_STOP = r"(?<=[.!?؟।])(?<!^\d\.)(?<!^\d\d\.)(?<!\b[a-z]\.[a-z]\.)\s+(?![\sa-z])|(?<=[。！？])\s*"  # noqa: RUF001
NEW_BLOCK = r"\n\s*\n|\n(?= *(?:[-*+|#>`]|\d+[.)]))"
BREAK = re.compile(f"({FULL_STOP}|{NEW_BLOCK})", re.MULTILINE)
BARE_SUBJECT = re.compile(r"\A.{1,56}\w\n(?=[A-Z])")
"""A first line that is too short to have been wrapped, with no blank line after it."""


def first_sentence(text: str) -> str:
    return BREAK.split(text, maxsplit=1)[0]


def without(summary: str, is_unwanted: Callable[[str], bool]) -> str:
    pieces = BREAK.split(BARE_SUBJECT.sub(r"\g<0>\n", summary.strip()))
    kept, gap = "", ""
    for sentence, after in zip(pieces[::2], (*pieces[1::2], ""), strict=True):
        if is_unwanted(sentence):
            gap = max(gap, after, key=lambda space: space.count("\n"))
        else:
            kept, gap = kept + gap + sentence, after
    return kept.strip()


def without_claims(summary: str, claims: Collection[str]) -> str:
    return without(summary, lambda said: any(either_quotes(said, one) for one in claims))
