"""Tool calls for a model that has none: described in its prompt, and read back from its text."""

import json
import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any, cast

from .records import Message, Tool

INSTRUCTIONS = """\
To use a tool, end your reply with one JSON object between these tags. Its result comes in the next message.

<tool_call>
{"name": "the tool's name", "arguments": {"an argument": "its value"}}
</tool_call>

The tools, with the JSON schema of their arguments:"""

OPENING = re.compile(r"(<tool_call>\s*)?(```\w*\s*)?(\[\s*)?(?=\{\s*\"(?:name|arguments)\")")
LEAKED = re.compile(r"\s*+(?:<\|?tool_call\|?>|```\w*)?[\s\[]*(\{.*\})[\s\]]*+(?:</tool_call>|```)?\s*", re.S)
NAME = re.compile(r'"name"\s*:\s*"([^"]*)"')
DECODER = json.JSONDecoder(strict=False)  # Small models put raw line breaks in strings.


def as_text(messages: Sequence[Message], tools: Sequence[Tool]) -> list[Message]:
    """With roles that alternate, which many chat templates insist on."""
    turns = [_turn(message) for message in messages]
    if tools:
        described = "\n".join([INSTRUCTIONS, *(json.dumps(tool["function"]) for tool in tools)])
        turns.insert(1 if turns and turns[0][0] == "system" else 0, ("system", described))
    return [
        {"role": role, "content": "\n\n".join(text for _, text in run)}
        for role, run in groupby(turns, key=lambda turn: turn[0])
    ]


def with_calls(message: Message, tools: Sequence[Tool]) -> Message:
    """Move the calls that a reply's text makes into `tool_calls`."""
    text: str = message.get("content") or ""
    names = {tool["function"]["name"] for tool in tools}
    functions: list[dict[str, str]] = []
    start = len(text)
    # What it considered while thinking is not a call, and what follows a result that it made up is void.
    position = text.rfind("</think>") + 1
    while found := OPENING.search(text, position):
        if functions and "<tool_result" in text[position : found.start()]:
            break
        function, position = _call_at(text, found.end(), tagged=bool(found[1]))
        if function and (found[1] or function["name"] in names):
            functions.append(function)
            start = min(start, found.start())
    if not functions or message.get("tool_calls"):
        return message
    calls = [{"type": "function", "function": function} for function in functions]
    return message | {"content": text[:start].strip() or None, "tool_calls": calls}


def with_a_leaked_call(message: Message, tools: Sequence[Tool]) -> Message:
    """A server that fails to parse its model's call gives it as text. Then it is all that the reply holds."""
    whole = LEAKED.fullmatch(message.get("content") or "")
    if not whole or message.get("tool_calls"):
        return message
    try:
        values: list[Any] = list(DECODER.decode(whole[1]).values())
    except (ValueError, RecursionError):
        return message
    # Models make up the keys ("func", "args"), so the call is known by its values.
    names = [tool["function"]["name"] for tool in tools if tool["function"]["name"] in values]
    arguments = [json.dumps(value) for value in values if isinstance(value, dict)]
    if len(names) != 1 or len(arguments) != 1:
        return message
    call = {"type": "function", "function": {"name": names[0], "arguments": arguments[0]}}
    return message | {"content": None, "tool_calls": [call]}


def _call_at(text: str, start: int, tagged: bool) -> tuple[dict[str, str] | None, int]:
    try:
        call, end = DECODER.raw_decode(text, start)
    except (ValueError, RecursionError):
        if not tagged:
            return None, start + 1
        # It stays a call, so that the model is told what is wrong with it.
        broken = text[start:].partition("</tool_call>")[0]
        name = NAME.search(broken)
        return {"name": name[1] if name else "", "arguments": broken.strip()}, start + len(broken)
    fields = cast(dict[str, Any], call)
    name = str(fields.pop("name", ""))
    arguments = fields.get("arguments", fields.get("parameters", fields))
    return {
        "name": name,
        "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments),
    }, end


def _turn(message: Message) -> tuple[str, str]:
    text = str(message.get("content") or "")
    if message["role"] == "tool":
        inert = re.sub(r"<(?=/?tool_(call|result))", "&lt;", text)
        return "user", f"<tool_result>\n{inert}\n</tool_result>"
    calls: list[dict[str, Any]] = message.get("tool_calls") or []
    written = [
        f'<tool_call>\n{{"name": "{function["name"]}", "arguments": {function["arguments"]}}}\n</tool_call>'
        for function in (call["function"] for call in calls)
    ]
    return message["role"], "\n".join(filter(None, [text, *written]))
