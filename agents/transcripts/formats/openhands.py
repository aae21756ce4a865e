"""OpenHands: the events of its SDK, and the older actions and observations."""

from dataclasses import replace

from ..outcomes import Outcome, exited
from ..values import Json, as_flag, as_id, as_int, as_object, as_text, at, first_text, words_of
from .reader import Reader

UNUSED_ACTIONS = ("system", "recall", "change_agent_state", "condensation", "condensation_request", "null")
UNUSED_EVENTS = (
    "SystemPromptEvent ConversationStateUpdateEvent Condensation CondensationRequest "
    "CondensationSummaryEvent PauseEvent TokenEvent LLMCompletionLogEvent HookExecutionEvent "
    "ConversationErrorEvent"
).split()


class OpenHandsSdk(Reader):
    format = "openhands"

    @staticmethod
    def recognises(record: Json) -> bool:
        return as_text(record.get("kind")).endswith("Event") and "source" in record

    def read(self, record: Json) -> bool:
        kind, call_id = record.get("kind"), as_id(record.get("tool_call_id"))
        if kind == "MessageEvent":
            text = words_of(at(record, "llm_message", "content"))
            (self.log.say if record.get("source") == "agent" else self.log.hear)(text)
        elif kind == "ActionEvent":
            self.log.say(words_of(record.get("thought")))
            self.log.call(call_id, as_text(record.get("tool_name")), record.get("action"))
        elif kind == "ObservationEvent":
            self.log.finish(call_id, _observed(as_object(record.get("observation"))))
        elif kind in ("AgentErrorEvent", "UserRejectObservation"):
            text = first_text(record, "error", "rejection_reason")
            refused = kind == "UserRejectObservation"
            self.log.finish(call_id, Outcome(text, failed=True, finished=False, refused=refused))
        else:
            return kind in UNUSED_EVENTS
        return True

    def describe(self, header: Json) -> None:
        super().describe(header)
        self.draft.folder = self.draft.folder or as_text(at(header, "workspace", "working_dir")) or None


def _observed(seen: Json) -> Outcome:
    text, failed = words_of(seen.get("content")) or as_text(seen.get("output")), as_flag(seen.get("is_error"))
    if "exit_code" not in seen:
        return Outcome(text, failed=failed)
    code = as_int(seen["exit_code"])
    if code is None:
        return Outcome(text, failed=failed, finished=False)
    # Its error mark is about the tool, and is not set when a command fails.
    return exited(text, -1 if seen.get("timeout") is True else code, failed or None)


class OpenHands(Reader):
    format = "openhands"

    @staticmethod
    def recognises(record: Json) -> bool:
        acts = isinstance(record.get("action"), str) and isinstance(record.get("args"), dict)
        return acts or (isinstance(record.get("observation"), str) and "extras" in record)

    def read(self, record: Json) -> bool:
        if not self.recognises(record):
            return False
        if "observation" in record:
            self._observation(record)
        elif record["action"] not in UNUSED_ACTIONS:
            self._action(record, record["action"], record["args"])
        return True

    def _action(self, event: Json, action: str, arguments: Json) -> None:
        log = self.log
        log.written_by(as_text(at(event, "tool_call_metadata", "model_response", "model")))
        if action == "message":
            text = as_text(arguments.get("content")) or as_text(event.get("message"))
            (log.hear if event.get("source") == "user" else log.say)(text)
        elif event.get("source") != "user":
            log.abandon_calls()
            log.say(as_text(arguments.get("thought")))
            if action == "finish" and not first_text(arguments, "final_thought", "thought"):
                arguments = {"message": at(arguments, "outputs", "content") or event.get("message")}
            log.call(as_id(event.get("id")), action, arguments)

    def _observation(self, event: Json) -> None:
        kind, text, extras = (
            event["observation"],
            as_text(event.get("content")),
            as_object(event.get("extras")),
        )
        if kind in ("null", "agent_state_changed", "recall"):
            return
        outcome = Outcome(text)
        if kind == "run":
            outcome = exited(text, as_int(extras.get("exit_code", at(extras, "metadata", "exit_code"))))
        elif kind in ("error", "user_rejected"):
            outcome = Outcome(text, failed=True, finished=False, refused=kind == "user_rejected")
        elif kind in ("edit", "write", "read"):
            outcome = replace(outcome, failed=text.startswith("ERROR:"))
        self.log.finish(as_id(event.get("cause")), outcome)
