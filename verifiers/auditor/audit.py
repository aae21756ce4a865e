"""The conversation with the auditor: a bounded look around, then its answer."""

from collections.abc import Callable, Sequence
from typing import Protocol

from ...agents.briefs import Brief
from ...agents.models.records import (
    ContextOverflow,
    Message,
    ModelFailure,
    OutOfBudget,
    Reply,
    Tool,
    ToolCall,
)
from ...agents.prompts import show_receipt
from ...agents.quoting import quote
from ...agents.tools import BASH, BadCall, Bash, read_call
from ...sandboxes.git import Repository
from ...sandboxes.protocol import SandboxError
from ...sandboxes.receipts import Receipt
from ..case import Case
from ..exam.work import Work
from ..verdicts import Demand
from .answer import ANSWER, Audit, Unreadable, read_answer
from .dossier import AUDITING, SETTING_THE_EXAM, dossier, the_task

MOST_ROOM = 120_000
"""Characters. More would cost much and add little, since the auditor can read any file."""
LEAST_ROOM = 2000
SECOND_CHANCES = 1


class Auditor(Protocol):
    @property
    def context_tokens(self) -> int | None: ...

    @property
    def steps(self) -> int: ...

    def ask(self, messages: Sequence[Message], tools: Sequence[Tool]) -> Reply: ...

    def look(self, command: str) -> Receipt:
        """Run a command in the throwaway sandbox."""
        ...


class AuditFailed(Exception):
    """Its text says why, for the tag."""


def audit(
    case: Case, work: Work, standing: Sequence[Demand], auditor: Auditor, repository: Repository
) -> Audit:
    return _consult(auditor, AUDITING, lambda room: dossier(case, work, standing, repository, room))


def set_exam(brief: Brief, auditor: Auditor) -> Audit:
    """Demands from the task alone, before there is any work to be swayed by."""
    return _consult(auditor, SETTING_THE_EXAM, lambda room: the_task(brief, room))


def _consult(auditor: Auditor, instructions: str, papers: Callable[[int], str]) -> Audit:
    room = min(MOST_ROOM, (auditor.context_tokens or MOST_ROOM) * 3 // 2)
    while True:
        opening = [{"role": "system", "content": instructions}, {"role": "user", "content": papers(room)}]
        try:
            return _converse(auditor, opening, output_shown=max(room // 30, 200))
        except ContextOverflow as error:
            room //= 3
            if room < LEAST_ROOM:
                raise AuditFailed("the report does not fit the auditor's context") from error
        except (ModelFailure, OutOfBudget, SandboxError) as error:
            raise AuditFailed(str(error)) from error


def _converse(auditor: Auditor, messages: list[Message], output_shown: int) -> Audit:
    steps_left, chances = auditor.steps, SECOND_CHANCES
    while True:
        reply = auditor.ask(messages, [BASH, ANSWER] if steps_left > 0 else [ANSWER])
        messages.append(reply.message)
        wants_to_look = reply.calls and not reply.cut_off and all(call.name == "bash" for call in reply.calls)
        if wants_to_look and steps_left > 0:
            for call in reply.calls:
                seen = _look(auditor, call, output_shown) if steps_left > 0 else "Not run."
                steps_left -= 1
                messages.append(_result(call, seen + ("" if steps_left > 0 else "\nNow call answer.")))
            continue
        try:
            return read_answer(reply, papers=messages[1]["content"])
        except Unreadable as problem:
            if not chances:
                raise AuditFailed(f"the auditor's answer could not be read: {problem}") from problem
            chances -= 1
            again = f"That could not be read: {problem}. Call answer, with your claims and demands."
            messages += [_result(call, again) for call in reply.calls] or [{"role": "user", "content": again}]


def _look(auditor: Auditor, call: ToolCall, output_shown: int) -> str:
    try:
        bash = read_call(call)
    except BadCall as problem:
        return str(problem)
    assert isinstance(bash, Bash)
    return quote(show_receipt(auditor.look(bash.command), output_shown))


def _result(call: ToolCall, content: str) -> Message:
    return {"role": "tool", "tool_call_id": call.id, "content": content}
