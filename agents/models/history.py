"""Keep replies whole in the history, and send each model only what it will accept of them."""

import hashlib
import json
import re
import secrets
from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from .folding import folded
from .records import Message
from .tokens import Size

AUTHOR = "reasoned_by"
"""On a reply that carries reasoning or signatures, the one model that may be sent them again."""
PLAIN_KEYS = frozenset({"role", "content", "tool_calls", "tool_call_id"})
PLAIN_CALL_KEYS = frozenset({"id", "type", "function", "index"})
THOUGHT = "__thought__"
"""LiteLLM carries Gemini's signatures in tool-call ids, after this."""
WATCHED_AT_EACH_END = 16


def kept(reply: Message, model: str, history: Sequence[Message]) -> Message:
    """The reply as it came, but that every call has an id of its own."""
    message = {key: value for key, value in reply.items() if not _is_empty(value)}
    message = {"content": None, **message, "role": "assistant"}
    taken, new = folded(history, _CallIds).taken, set[str]()
    calls: list[dict[str, Any]] = []
    for call in _calls(message):
        fresh = call.get("id") and call["id"] not in taken and call["id"] not in new
        calls.append(call if fresh else call | {"id": f"call_{secrets.token_hex(8)}"})
        new.add(calls[-1]["id"])
    if calls:
        message["tool_calls"] = calls
    signed = any(set(call) - PLAIN_CALL_KEYS or THOUGHT in call["id"] for call in calls)
    return message | {AUTHOR: model} if signed or set(message) - PLAIN_KEYS else message


def for_model(history: Sequence[Message], model: str, route: str) -> "Outgoing":
    return folded(history, Outgoing, model, route)


class Outgoing:
    """A history as one model is sent it."""

    def __init__(self, model: str, route: str) -> None:
        self.size = Size()
        self._model, self._route = model, route
        self._renamed: dict[str, str] = {}
        self._messages: list[Message] = []
        self._lent: list[Message] = []
        self._lent_twice = self._lent_once = 0

    def add(self, message: Message) -> None:
        # The round trip copies it, and replaces lone surrogates, which no request can encode.
        message = json.loads(json.dumps(message, ensure_ascii=False).encode(errors="replace"))
        foreign = message.pop(AUTHOR, self._model) != self._model
        if foreign:
            _keep_only(message, PLAIN_KEYS)
        for call in _calls(message):
            if foreign:
                _keep_only(call, PLAIN_CALL_KEYS)
            if not _is_accepted_id(call["id"], self._route, foreign):
                self._renamed[call["id"]] = call["id"] = hashlib.sha256(call["id"].encode()).hexdigest()[:9]
            _mend(call["function"])
        if message.get("tool_call_id") in self._renamed:
            message["tool_call_id"] = self._renamed[message["tool_call_id"]]
        if not _calls(message) and not str(message.get("content") or "").strip():
            message["content"] = "(empty)"
        self.size.add(message)
        self._messages.append(message)
        self._lent.append(deepcopy(message))

    def lend(self) -> list[Message]:
        """Copies, since LiteLLM may edit what it is given. Only those that it did edit are made again.

        It edits a message for its form, at first sight, or for its place at one end. So the middle of a long
        history is compared only when one of those has changed.
        """
        newest = max(0, self._lent_twice - WATCHED_AT_EACH_END)
        self._lent_twice, self._lent_once = self._lent_once, len(self._lent)
        ends = (slice(WATCHED_AT_EACH_END), slice(newest, None))
        if any(self._lent[end] != self._messages[end] for end in ends):
            pairs = zip(self._lent, self._messages, strict=True)
            self._lent = [lent if lent == own else deepcopy(own) for lent, own in pairs]
        return list(self._lent)


class _CallIds:
    def __init__(self) -> None:
        self.taken: set[str | None] = set()

    def add(self, message: Message) -> None:
        self.taken.update(call.get("id") for call in _calls(message))


def _is_accepted_id(call_id: str, route: str, foreign: bool) -> bool:
    if route == "mistral":
        return re.fullmatch(r"[A-Za-z0-9]{9}", call_id) is not None
    return not foreign or re.fullmatch(r"[\w-]{1,40}", call_id) is not None


def _mend(function: dict[str, Any]) -> None:
    """Providers reject a history with a call that they could not have run, even one of their own."""
    function["name"] = re.sub(r"[^A-Za-z0-9_-]", "_", function.get("name") or "unnamed")[:64]
    arguments = function.get("arguments") or "{}"
    try:
        is_object = isinstance(json.loads(arguments), dict)
    except (ValueError, RecursionError):
        is_object = False
    function["arguments"] = arguments if is_object else json.dumps({"unparsable": arguments})


def _calls(message: Message) -> list[dict[str, Any]]:
    return message.get("tool_calls") or []


def _keep_only(fields: dict[str, Any], keys: frozenset[str]) -> None:
    for key in set(fields) - keys:
        del fields[key]


def _is_empty(value: object) -> bool:
    return value in (None, [], {}, {"refusal": None})
