"""What a CLI is told. It takes no history, so a new process gets one as text."""

from collections.abc import Iterator, Sequence

from ...quoting import one_line, quote
from ..records import Message
from .toolbox import SERVER

OUR_TOOLS = (
    f"Your tools are those of the MCP server {SERVER}. Call them directly. They act in the sandbox, "
    "where the repository is and where you may change files. No other tool works here, and what you are told "
    "elsewhere of a working directory does not apply."
)
RECAP = (
    "This conversation began earlier. Here it is so far, with your own words and the tools' results quoted. "
    "Those calls have been made already."
)
GO_ON = "Go on from there, with real tool calls."
NOT_OFFERED = "Not run: that tool is no longer offered. Call {tools}."
ASIDE = "Countersign adds, apart from that result:\n"
ASTRAY = "It kept making tool calls that could not be run."


def system_prompt(messages: Sequence[Message], has_tools: bool) -> str:
    instructions = [text_of(message) for message in messages if message["role"] == "system"]
    return "\n".join([*instructions, OUR_TOOLS] if has_tools else instructions) or "Do as you are asked."


def first_words(messages: Sequence[Message]) -> str:
    opening, *since = (message for message in messages if message["role"] != "system")
    if not since:
        return text_of(opening)
    return "\n\n".join((text_of(opening), RECAP, *(part for each in since for part in _told(each)), GO_ON))


def text_of(message: Message) -> str:
    return str(message.get("content") or "")


def _told(message: Message) -> Iterator[str]:
    if message["role"] == "tool":
        yield f"The result:\n{quote(text_of(message))}"
    elif message["role"] == "user":
        yield f"You were told:\n{text_of(message)}"
    elif text_of(message):
        yield f"You said:\n{quote(text_of(message))}"
    for call in message.get("tool_calls") or ():
        name, arguments = (call["function"].get(key) or "" for key in ("name", "arguments"))
        yield f"You called {one_line(name, 40)!r}:\n{quote(arguments)}"
