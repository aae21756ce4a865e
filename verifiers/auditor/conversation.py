"""A conversation with the auditor: a bounded look around, then its answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

from ...agents.models.records import (
    CallPurpose,
    ContextOverflow,
    Message,
    ModelFailure,
    OutOfBudget,
    Reply,
    Tool,
    ToolCall,
)
from ...agents.prompts import show_receipt
from ...agents.quoting import one_line, quote
from ...agents.tools import BASH, BadCall, Bash, read_call
from ...sandboxes.protocol import SandboxError
from ...sandboxes.receipts import Receipt
from ...sandboxes.service import Service
from .answer import Unreadable

Value = TypeVar("Value")

ASSUMED_CONTEXT = 120_000
"""Tokens. The sizes below are in characters, of which a token is taken to hold two."""
MOST_ROOM = 600_000
MOST_ROOM_AFTER_AN_OVERFLOW = 40_000
LEAST_ROOM = 2500
MOST_OUTPUT = 30_000
LEAST_OUTPUT = 200

LAST_LOOK = "That was your last command. Now call answer."
NOT_RUN = "Not run: you have no commands left. Call answer."


@dataclass(frozen=True)
class CheckConditions:
    """What the auditor's checks run under."""

    seconds: float
    network: bool = False
    services: Sequence[Service] = ()


class Auditor(Protocol):
    @property
    def context_tokens(self) -> int | None: ...

    @property
    def steps(self) -> int: ...

    @property
    def conditions(self) -> CheckConditions: ...

    def ask(self, messages: Sequence[Message], tools: Sequence[Tool], purpose: CallPurpose) -> Reply: ...

    def look(self, command: str, timeout: float) -> Receipt:
        """Run a command in the throwaway sandbox. A timeout of 0 leaves it to the settings."""
        ...


class AuditFailed(Exception):
    """Its text says why, for the tag."""


class Conversation:
    def __init__(
        self, auditor: Auditor, purpose: CallPurpose, instructions: str, shown: str, answer: Tool, room: int
    ) -> None:
        self.purpose: CallPurpose = purpose
        self.shown, self.room = shown, room - len(shown)
        self._auditor, self._answer, self._looks_left = auditor, answer, auditor.steps
        self._tools = [BASH, answer] if auditor.steps else [answer]
        self._messages: list[Message] = [
            {"role": "system", "content": instructions},
            {"role": "user", "content": shown},
        ]
        self._open_calls: Sequence[ToolCall] = ()

    def answer(self, read: Callable[[Reply], Value], ask_again: str) -> Value:
        """An answer that `read` finds unreadable is asked for once more."""
        try:
            return read(self._reply())
        except Unreadable as problem:
            self.say(ask_again.format(problem=problem))
        return read(self._reply())

    def say(self, text: str) -> None:
        """Respond to its last answer."""
        results = [_result(call, text) for call in self._open_calls]
        self._messages += results or [{"role": "user", "content": text}]

    def _reply(self) -> Reply:
        """Its next one that is not a look around."""
        while True:
            reply = self._auditor.ask(self._messages, self._tools, self.purpose)
            self._messages.append(reply.message)
            if BASH not in self._tools or reply.cut_off or {call.name for call in reply.calls} != {"bash"}:
                self._open_calls = reply.calls
                return reply
            # Other tools cost a model its reasoning and its cache, so bash goes only if it keeps calling it.
            self._tools = self._tools if self._looks_left > 0 else [self._answer]
            for call in reply.calls:
                seen = _look(self._auditor, call, self.room) if self._looks_left > 0 else NOT_RUN
                self._looks_left, self.room = self._looks_left - 1, self.room - len(seen)
                self._messages.append(
                    _result(call, f"{seen}\n{LAST_LOOK}" if self._looks_left == 0 else seen)
                )


def room_of(auditor: Auditor) -> int:
    return min(MOST_ROOM, (auditor.context_tokens or ASSUMED_CONTEXT) * 2)


def consult(
    auditor: Auditor,
    purpose: CallPurpose,
    instructions: str,
    material: Callable[[int], str],
    answer: Tool,
    talk: Callable[[Conversation], Value],
) -> Value:
    """`material` is given its room in characters, and less again if the auditor cannot read it all."""
    room = room_of(auditor)
    while True:
        try:
            return talk(Conversation(auditor, purpose, instructions, material(room * 3 // 4), answer, room))
        except ContextOverflow as error:
            room = min(room // 3, MOST_ROOM_AFTER_AN_OVERFLOW)
            if room < LEAST_ROOM:
                raise AuditFailed("what it must read does not fit the auditor's context") from error
        except Unreadable as problem:
            fault = one_line(str(problem), 600)
            raise AuditFailed(f"the auditor's answer could not be read: {fault}") from problem
        except (ModelFailure, OutOfBudget, SandboxError) as error:
            raise AuditFailed(str(error)) from error


def _look(auditor: Auditor, call: ToolCall, room: int) -> str:
    """No one output takes more than a quarter of the room that is left."""
    try:
        bash = read_call(call)
    except BadCall as problem:
        return str(problem)
    assert isinstance(bash, Bash)
    # Its flags say that it backs no claim, and the auditor makes none.
    receipt = auditor.look(bash.command, bash.timeout).model_copy(update={"flags": ()})
    return quote(show_receipt(receipt, max(min(room // 4, MOST_OUTPUT), LEAST_OUTPUT)))


def _result(call: ToolCall, content: str) -> Message:
    return {"role": "tool", "tool_call_id": call.id, "content": content}
