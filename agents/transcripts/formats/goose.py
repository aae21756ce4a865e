"""Goose's messages, as its exports, its stream-json, its old session files and its database hold them."""

import re

from ..draft import Draft
from ..outcomes import REFUSED, Outcome
from ..values import Json, as_flag, as_int, as_list, as_object, as_text, at, objects, words_of
from .reader import Reader

BLOCKS = ("toolRequest", "toolResponse")
FAILURE = re.compile(r"(?:\A|\n)Command exited with code (\d{1,3})\s*\Z")


class Goose(Reader):
    format = "goose"

    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        self._speaking: object = None

    @staticmethod
    def recognises(record: Json) -> bool:
        message = as_object(record.get("message")) if record.get("type") == "message" else record
        own = "created" in message or any(
            block.get("type") in BLOCKS for block in objects(message.get("content"))
        )
        return _is_header(record) or (own and "role" in message and isinstance(message.get("content"), list))

    def read(self, record: Json) -> bool:
        if _is_header(record):
            self.describe(record)
            return True
        message = as_object(record.get("message")) if record.get("type") == "message" else record
        role, blocks = message.get("role"), objects(message.get("content"))
        if role not in ("user", "assistant"):
            return record.get("type") in ("complete", "notification", "model_change", "error")
        # What the user cannot see is a summary or a copy that Goose made when it compacted.
        if at(message, "metadata", "userVisible") is False:
            if role == "user":
                self.log.close()
        elif role == "assistant":
            self._assistant(message.get("id"), blocks)
        elif responses := [block for block in blocks if block.get("type") == "toolResponse"]:
            for block in responses:
                self.log.finish(as_text(block.get("id")), _outcome(as_object(block.get("toolResult"))))
        else:
            self.log.hear(words_of(blocks))
        return True

    def describe(self, header: Json) -> None:
        super().describe(header)
        self.draft.folder = self.draft.folder or as_text(header.get("working_dir")) or None

    def _assistant(self, message_id: object, blocks: list[Json]) -> None:
        # A streamed reply comes a few letters at a time.
        text = "".join(as_text(block.get("text")) for block in blocks if block.get("type") == "text")
        self.log.say(text, joint="" if message_id == self._speaking else "\n\n")
        self._speaking = message_id
        for block in blocks:
            if block.get("type") in ("toolRequest", "frontendToolRequest"):
                call = as_object(at(block, "toolCall", "value"))
                self.log.call(as_text(block.get("id")), as_text(call.get("name")), call.get("arguments"))


def _is_header(record: Json) -> bool:
    return "working_dir" in record and "message_count" in record and not record.get("conversation")


def _outcome(result: Json) -> Outcome:
    if result.get("status") == "error":
        return Outcome(as_text(result.get("error")), failed=True, finished=False)
    value = result.get("value")
    parts = objects(as_list(value) or at(value, "content"))
    text = words_of([part for part in parts if at(part, "annotations", "audience") != ["user"]] or parts)
    failed, stated = as_flag(at(value, "isError")), as_object(at(value, "structuredContent"))
    if "stdout" in stated or "exit_code" in stated:
        code = as_int(stated.get("exit_code"))
        output = (
            "\n".join(filter(None, (as_text(stated.get("stdout")), as_text(stated.get("stderr"))))) or text
        )
        return Outcome(output, code, failed, finished=code is not None and not stated.get("timed_out"))
    if failed and REFUSED.match(text):
        return Outcome(text, failed=True, finished=False, refused=True)
    if failed and (found := FAILURE.search(text)) and int(found[1]):
        return Outcome(text[: found.start()], int(found[1]), failed)
    # Goose marked no command as failed before it gave exit codes, so the lack of a mark shows nothing.
    return Outcome(text, failed=failed or None)
