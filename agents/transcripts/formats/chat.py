"""Lists of chat messages, in OpenAI's or Anthropic's shape. mini-swe-agent keeps such a list."""

import re

from ..draft import Draft
from ..outcomes import WRAPPINGS, exited
from ..tools import understand
from ..values import Json, as_flag, as_int, as_object, as_text, at, first_text, objects, words_of
from .prose import Prose, calls_in, spoken
from .reader import Reader

ROLES = ("system", "developer", "user", "human", "assistant", "ai", "tool", "function", "exit")
MALFORMED = re.compile(
    r"\s*(?:Format error|Tool call error|Please always provide EXACTLY ONE|No tool calls? found"
    r"|Your output was not formatted correctly)",
    re.I,
)
FOREIGN_CALL = re.compile(r"(?i)(?:tool|function)[-_]?(?:use|call|invocation)")
RESULT = re.compile(
    r"\s*(?:(?:observation|(?:command |tool )?(?:output|result)|stdout)\s*:|EXECUTION RESULT|exit[ _]code\b"
    r"|<(?:output|result|observation|tool_response|tool_result|returncode)>|The last command <command>)",
    re.I,
)


class Chat(Reader):
    format = "chat-messages"

    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        self._native = False
        self._runs_prose = False
        self._held: Prose | None = None
        self._held_text = ""
        """A reply with commands in its words. Only what follows shows whether they were run or are advice."""

    @staticmethod
    def recognises(record: Json) -> bool:
        return record.get("role") in ROLES and ("content" in record or "tool_calls" in record)

    def read(self, record: Json) -> bool:
        role, kind = record.get("role"), record.get("type")
        if role in ("assistant", "ai"):
            self._assistant(record)
        elif role in ("tool", "function") or kind == "function_call_output":
            self._result(record)
        elif role in ("user", "human"):
            self._user(record)
        elif kind == "function_call":
            self._call(first_text(record, "call_id", "id"), record)
        elif record.get("object") == "response":
            for item in objects(record.get("output")):
                self.read(item)
        elif role in ("system", "developer"):
            self._runs_prose |= bool(calls_in(words_of(record.get("content"))).calls)
        else:
            return role == "exit" or kind == "reasoning"
        return True

    def describe(self, header: Json) -> None:
        super().describe(header)
        if as_text(header.get("trajectory_format")).startswith("mini-swe") or at(
            header, "info", "mini_version"
        ):
            self.format = "mini-swe-agent"
        self._release(ran=self.format == "mini-swe-agent")

    def _assistant(self, message: Json) -> None:
        self._release(ran=False)
        self.log.abandon_calls()
        model = as_text(message.get("model")) or as_text(at(message, "extra", "response", "model"))
        self.log.written_by(model)
        text = words_of(message.get("content"))
        calls = [block for block in objects(message.get("content")) if block.get("type") == "tool_use"]
        calls += objects(message.get("tool_calls")) or objects([message.get("function_call")])
        if not calls and any(map(_is_a_foreign_call, objects(message.get("content")))):
            self.log.miss()
        if not calls and not self._native and (prose := calls_in(text)).calls:
            self._held, self._held_text = prose, text
            return
        self.log.say(spoken(text) or (spoken(as_text(message.get("reasoning_content"))) if calls else ""))
        for call in calls:
            self._call(as_text(call.get("id")), as_object(call.get("function")) or call)

    def _call(self, call_id: str, call: Json) -> None:
        self._native = True
        arguments = call.get("arguments") or call.get("input") or call.get("args")
        self.log.call(call_id, as_text(call.get("name")), arguments)

    def _user(self, message: Json) -> None:
        content = message.get("content")
        if results := [block for block in objects(content) if block.get("type") == "tool_result"]:
            for block in results:
                text, failed = words_of(block.get("content")), as_flag(block.get("is_error"))
                self.log.finish_text(as_text(block.get("tool_use_id")), text, failed)
            return
        text = words_of(content)
        looks_like_result = _is_result(text, message)
        if MALFORMED.match(text):
            self._held = None
        elif self._held and (looks_like_result or self._runs_prose or _submits(self._held)):
            self._result(message)
        elif looks_like_result and (self.log.waiting or self._runs_prose):
            if not self.log.waiting:
                self.log.call("", "unknown", {})
            self._result(message)
        else:
            self._release(ran=False)
            self.log.hear(text)

    def _result(self, message: Json) -> None:
        self._runs_prose |= self._held is not None
        self._release(ran=True)
        call_id, extra = first_text(message, "tool_call_id", "call_id"), as_object(message.get("extra"))
        text = words_of(message.get("content") or message.get("output"))
        codes = (as_int(extra.get("returncode")), as_int(message.get("exit_code")))
        if (code := next((code for code in codes if code is not None), None)) is not None:
            self.log.finish(call_id, exited(as_text(extra.get("raw_output", text)), code))
        else:
            failed = True if message.get("status") == "error" else as_flag(message.get("is_error"))
            self.log.finish_text(call_id, text.removeprefix("Observation: "), failed)

    def _release(self, ran: bool) -> None:
        held, self._held = self._held, None
        if held is None:
            return
        if not (ran or _submits(held)):
            self.log.say(spoken(self._held_text))
            return
        self.log.say(spoken(held.words))
        calls = held.calls
        if len(calls) > 1 and all(tool == "bash" for tool, _ in calls):
            # One message answers them all, so no part of it can be given to one of them.
            calls = [("bash", {"command": "\n".join(as_text(given.get("command")) for _, given in calls)})]
        for tool, arguments in calls:
            self.log.call("", tool, arguments)


def _is_a_foreign_call(block: Json) -> bool:
    """In the shape of an API that we do not read, such as Bedrock's."""
    return any(FOREIGN_CALL.search(name) for name in (as_text(block.get("type")), *block))


def _is_result(text: str, message: Json) -> bool:
    stated = "returncode" in as_object(message.get("extra"))
    return stated or bool(RESULT.match(text)) or any(unwrap(text) for unwrap in WRAPPINGS.values())


def _submits(prose: Prose) -> bool:
    return understand(*prose.calls[-1]).submits
