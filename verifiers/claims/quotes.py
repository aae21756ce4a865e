"""Whether one text quotes another, in any script and whatever its markup."""

import re
import unicodedata
from functools import lru_cache

LINK_TARGET = re.compile(r"(?<=\])\([^()\s]*\)")
NUMBER = re.compile(r"\d+")
NOT_A_WORD = re.compile(r"[^\w\0]|_")
ELLIPSIS = re.compile(r"\.{3,}|…")


def quotes(text: str, quotation: str) -> bool:
    return place_in(letters(text), quotation) is not None


def either_quotes(one: str, other: str) -> bool:
    return quotes(one, other) or quotes(other, one)


def same_words(one: str, other: str) -> bool:
    return letters(one) == letters(other)


@lru_cache(maxsize=4096)
def letters(text: str) -> str:
    """Its letters and numbers alone. Each number is fenced, so that "3 tests" is no part of "13 tests"."""
    plain = unicodedata.normalize("NFKC", LINK_TARGET.sub("", text)).casefold()
    return NOT_A_WORD.sub("", NUMBER.sub("\0\\g<0>\0", plain))


def place_in(source: str, quotation: str) -> range | None:
    """Where the quotation first stands in `source`, which `letters` made. An ellipsis skips any text."""
    parts = [part for part in map(letters, ELLIPSIS.split(quotation)) if part]
    start = end = 0
    for number, part in enumerate(parts):
        if (found := source.find(part, end)) < 0:
            return None
        start, end = start if number else found, found + len(part)
    return range(start, end) if parts else None
