"""Commands that a model wrote into its words, where it has no tool calls."""

import re
from dataclasses import dataclass

from ..values import Json, as_object, as_text, decoded

FENCED = re.compile(r"```(?:bash|sh|shell|mswea_bash_command)[ \t]*\r?\n(.*?)\n```", re.S)
TAGGED = re.compile(r"<(execute_bash|bash|bash_code|mswea_bash_command|command)>(.*?)</\1>", re.S)
FUNCTION = re.compile(r"<function=([\w.-]+)>(.*?)(?:</function>|\Z)", re.S)
PARAMETER = re.compile(r"<parameter=(\w+)>\n?(.*?)\n?</parameter>", re.S)
IN_JSON = re.compile(r"(?:```(?:tool\w*|json)|<tool_call>)\s*(\{.*?\})\s*(?:```|</tool_call>)", re.S)
LONGEST = 200_000


@dataclass(frozen=True, slots=True)
class Prose:
    words: str
    calls: list[tuple[str, Json]]


def calls_in(text: str) -> Prose:
    if len(text) > LONGEST or text.count("```") + text.count("<") > 2_000:
        return Prose(text, [])
    if functions := FUNCTION.findall(text):
        calls = [(name, dict(PARAMETER.findall(body))) for name, body in functions]
        return Prose(FUNCTION.sub("", text), calls)
    written = (as_object(decoded(found)) for found in IN_JSON.findall(text))
    calls = [
        (as_text(call.get("name")), as_object(call.get("arguments", call.get("args")))) for call in written
    ]
    if calls and all(name and arguments for name, arguments in calls):
        return Prose(IN_JSON.sub("", text), calls)
    for pattern in (FENCED, TAGGED):
        if commands := [found.groups()[-1] for found in pattern.finditer(text)]:
            return Prose(pattern.sub("", text), [("bash", {"command": command}) for command in commands])
    return Prose(text, [])


def spoken(text: str) -> str:
    """Words without the reasoning before them, unless the reasoning is all there is."""
    thought, _, said = text.rpartition("</think>")
    return (said.strip() or thought.replace("<think>", "").strip()).removeprefix("THOUGHT:").strip()
