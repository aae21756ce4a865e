"""Count tokens without a tokenizer."""

import json
import math
import string
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

from .folding import folded
from .records import Message, Tool

PER_MESSAGE = 8
LETTERS = (string.ascii_letters + " ").encode()
ASCII = bytes(range(128))


def estimate_tokens(messages: Sequence[Message], tools: Sequence[Tool] = ()) -> int:
    """Cheap and a little high."""
    return folded(messages, Size).with_tools(tools)


@dataclass
class Size:
    tokens: float = 0

    def add(self, message: Message) -> None:
        self.tokens += PER_MESSAGE + _tokens(" ".join((*_strings(message), "")))

    def with_tools(self, tools: Sequence[Tool]) -> int:
        return math.ceil(self.tokens + (_tokens(json.dumps(list(tools))) if tools else 0))


def _tokens(words: str) -> float:
    text = words.encode(errors="replace")
    marks = text.translate(None, LETTERS)
    foreign = len(marks.translate(None, ASCII))
    # Words pack about four letters to a token; digits, punctuation and other scripts far fewer.
    return (len(text) - len(marks)) / 3.8 + (len(marks) - foreign) / 1.3 + foreign / 2.2


def _strings(value: object) -> list[str]:
    if isinstance(value, str):
        return [value]
    if isinstance(value, dict):
        return _strings(list(cast(dict[str, Any], value).values()))
    if isinstance(value, list):
        return [text for item in cast(list[Any], value) for text in _strings(item)]
    return []
