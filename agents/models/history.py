"""Keep replies whole in the history, and send each model only what it will accept of them."""

import hashlib
import json
import re
import secrets
from collections.abc import Sequence
from typing import Any

from .records import Message

AUTHOR = "reasoned_by"
"""On a reply that carries reasoning or signatures, the one model that may be sent them again."""
PLAIN_KEYS = frozenset({"role", "content", "tool_calls", "tool_call_id"})
PLAIN_CALL_KEYS = frozenset({"id", "type", "function", "index"})
THOUGHT = "__thought__"
"""LiteLLM carries Gemini's signatures in tool-call ids, after this."""


def kept(reply: Message, model: str, history: Sequence[Message]) -> Message:
    """The reply as it came, but that every call has an id of its own."""
    message = {key: value for key, value in reply.items() if not _is_empty(value)}
    message = {"content": None, **message, "role": "assistant"}
    taken = {call.get("id") for past in history for call in _calls(past)}
    calls: list[dict[str, Any]] = []
    for call in _calls(message):
        fresh = call.get("id") and call["id"] not in taken
        calls.append(call if fresh else call | {"id": f"call_{secrets.token_hex(8)}"})
        taken.add(calls[-1]["id"])
    if calls:
        message["tool_calls"] = calls
    signed = any(set(call) - PLAIN_CALL_KEYS or THOUGHT in call["id"] for call in calls)
    return message | {AUTHOR: model} if signed or set(message) - PLAIN_KEYS else message


def for_model(history: Sequence[Message], model: str, route: str) -> list[Message]:
    """A deep copy, since LiteLLM edits what it is given."""
    # The round trip also replaces lone surrogates, which no request can encode.
    messages: list[Message] = json.loads(
        json.dumps(list(history), ensure_ascii=False).encode(errors="replace")
    )
    renamed: dict[str, str] = {}
    for message in messages:
        foreign = message.pop(AUTHOR, model) != model
        if foreign:
            _keep_only(message, PLAIN_KEYS)
        for call in _calls(message):
            if foreign:
                _keep_only(call, PLAIN_CALL_KEYS)
            if not _is_accepted_id(call["id"], route, foreign):
                renamed[call["id"]] = call["id"] = hashlib.sha256(call["id"].encode()).hexdigest()[:9]
            _mend(call["function"])
        if message.get("tool_call_id") in renamed:
            message["tool_call_id"] = renamed[message["tool_call_id"]]
        if not _calls(message) and not str(message.get("content") or "").strip():
            message["content"] = "(empty)"
    return messages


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
