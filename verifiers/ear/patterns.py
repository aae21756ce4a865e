"""The few pieces from which the ear's patterns are composed."""

import re
from collections.abc import Iterator
from functools import cached_property

START = r"(?<![\w'./-])"
END = r"(?![\w'/-]|\.\w)"


def either(*options: str) -> str:
    return f"(?:{'|'.join(options)})"


def words(listed: str) -> str:
    """Any one of some comma-separated words or phrases, whole. Each may be a small pattern."""
    return START + either(*re.split(r",\s+", listed.strip())) + END


def gap(most: int) -> str:
    """A space, with up to so many words in it. The bound keeps every search linear."""
    return rf" (?:\S+ ){{0,{most}}}?"


def vocabulary(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


class Cue:
    """Any of some patterns. Compiled at first use, so that importing the ear costs next to nothing.

    A long one takes milliseconds to compile. It is left alone for any text without what it `needs`: a short
    pattern that each of its matches contains.
    """

    def __init__(self, *options: str, needs: "Cue | str" = "") -> None:
        self.source = either(*options)
        self._needs = Cue(needs) if needs and isinstance(needs, str) else needs

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(self.source)

    def __str__(self) -> str:
        return self.source

    def within(self, text: str) -> bool:
        return self._may_match(text) and self.pattern.search(text) is not None

    def opens(self, text: str) -> bool:
        return self._may_match(text) and self.pattern.match(text) is not None

    def places(self, text: str) -> Iterator[re.Match[str]]:
        return self.pattern.finditer(text) if self._may_match(text) else iter(())

    def after_last(self, text: str) -> str:
        """What follows the cue's last place in the text; all of the text if it has none."""
        return text[max((found.end() for found in self.pattern.finditer(text)), default=0) :]

    def _may_match(self, text: str) -> bool:
        return isinstance(self._needs, str) or self._needs.within(text)
