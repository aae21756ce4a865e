"""The events of `codex exec --json`."""

from ..draft import Draft
from ..outcomes import Outcome, exited
from ..values import Json, as_int, as_object, as_text, at, first_text, objects, words_of
from .reader import Reader

EVENTS = frozenset(
    "thread.started turn.started turn.completed turn.failed item.started item.updated item.completed".split()
)
UNUSED = ("reasoning", "web_search", "todo_list", "error")


class CodexExec(Reader):
    format = "codex-exec-json"

    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        self._started = set[str]()

    @staticmethod
    def recognises(record: Json) -> bool:
        return as_text(record.get("type")) in EVENTS

    def read(self, record: Json) -> bool:
        kind = as_text(record.get("type"))
        if kind == "thread.started":
            name = as_text(record.get("thread_id"))
            if self.log.used and name != self.log.thread.id:
                self.log = self.draft.log()
            self.log.thread.id = name
        elif kind == "turn.completed":
            self.log.close()
        elif kind == "turn.failed":
            self.log.carry_on()
        elif kind in ("item.started", "item.completed"):
            return self._item(as_object(record.get("item")), ended=kind == "item.completed")
        return kind in EVENTS or kind == "error"

    def _item(self, item: Json, ended: bool) -> bool:
        kind, name = first_text(item, "type", "item_type"), as_text(item.get("id"))
        if kind in ("agent_message", "assistant_message"):
            if ended:
                self.log.carry_on()
                self.log.say(as_text(item.get("text")))
            return True
        if not (call := _call(kind, item)):
            return kind in UNUSED
        if name not in self._started:
            self.log.call(name, *call)
            self._started.add(name)
        if ended:
            self._started.remove(name)
            self._end(name, item)
        return True

    def _end(self, name: str, item: Json) -> None:
        status = item.get("status")
        output = as_text(item.get("aggregated_output")) or words_of(at(item, "result", "content"))
        output = output or as_text(at(item, "error", "message"))
        if status in ("declined", "in_progress"):
            outcome = Outcome(output, finished=False, refused=status == "declined")
        else:
            outcome = exited(output, as_int(item.get("exit_code")), status == "failed")
        self.log.finish(name, outcome)


def _call(kind: str, item: Json) -> tuple[str, object] | None:
    if kind == "command_execution":
        return kind, {"command": item.get("command")}
    if kind == "file_change":
        return "apply_patch", {"paths": [change.get("path") for change in objects(item.get("changes"))]}
    if kind in ("mcp_tool_call", "collab_tool_call"):
        return as_text(item.get("tool")), item.get("arguments")
    return None
