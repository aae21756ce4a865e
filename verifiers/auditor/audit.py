"""Ask the auditor about a report."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from ...agents.briefs import Report, Statement
from ...agents.models.records import ContextOverflow, ModelFailure, OutOfBudget, Reply, Tool
from ...sandboxes.protocol import SandboxError
from ..claims.extract import words_of
from ..claims.quotes import letters, place_in
from . import outside
from .answer import ANSWER, ANSWER_WITH_CLAIMS, Answer, Audit, Unreadable, read_answer
from .conversation import AuditFailed, Auditor, Conversation, consult
from .instructions import READING, SECOND_LOOK, auditing
from .material import the_report

MOST_MATERIAL = 120_000
"""Characters. More would cost much and add little, since the auditor can read any file."""

ASK_AGAIN = (
    "That could not be read: {problem}. Call answer again. What could be read is kept. "
    "Put each of the rest right, or say in concerns why you leave it out."
)


@dataclass(frozen=True)
class Audited:
    findings: Audit = field(default_factory=lambda: Audit(model=""))
    """Of an audit that failed, all that could be read."""
    conversation: Conversation | None = None
    """None unless it was completed."""
    failure: str | None = None

    @property
    def completed(self) -> Audit | None:
        return self.findings if self.conversation else None


def audit(
    report: Report, material: Callable[[int], str], auditor: Auditor, *, is_outside: bool = False
) -> Audited:
    instructions = auditing(auditor.conditions, auditor.steps)
    instructions += f"\n\n{outside.INSTRUCTIONS}" if is_outside else ""
    return _consult(auditor, instructions, material, ANSWER, report)


def ask_again(audited: Audited, remarks: Sequence[str], report: Report) -> Audit:
    """Show it how its repairs and new demands ran. What it does not correct or withdraw stands."""
    assert audited.conversation
    audited.conversation.purpose = "second_look"
    audited.conversation.say("\n\n".join((*remarks, SECOND_LOOK)))
    reader = _Reader()
    with suppress(Unreadable, ContextOverflow, ModelFailure, OutOfBudget, SandboxError):
        reader.listen(audited.conversation)
    return _held_to_its_words(reader.so_far.readable(), report)


def read_claims(text: str, auditor: Auditor) -> tuple[Statement, ...]:
    """The claims of a closing message, read with no task, diff or sandbox. Raises `AuditFailed`."""
    report = Report(summary=text)
    audited = _consult(auditor, READING, lambda _: the_report(report), ANSWER_WITH_CLAIMS, report)
    if audited.failure is not None:
        raise AuditFailed(audited.failure)
    return audited.findings.claims


class _Reader:
    def __init__(self) -> None:
        self.so_far = Answer(model="")

    def listen(self, conversation: Conversation) -> Conversation:
        def read(reply: Reply) -> Audit:
            self.so_far = self.so_far.corrected_by(read_answer(reply, conversation.shown))
            return self.so_far.audit()

        conversation.answer(read, ASK_AGAIN)
        return conversation


def _consult(
    auditor: Auditor, instructions: str, material: Callable[[int], str], answer: Tool, report: Report
) -> Audited:
    reader, conversation, failure = _Reader(), None, None
    try:
        conversation = consult(
            auditor,
            "audit",
            instructions,
            lambda room: material(min(room, MOST_MATERIAL)),
            answer,
            reader.listen,
        )
    except AuditFailed as error:
        failure = str(error)
    return Audited(_held_to_its_words(reader.so_far.readable(), report), conversation, failure)


def _held_to_its_words(answer: Audit, report: Report) -> Audit:
    source = letters("\n".join(words_of(report)))
    misquoted = {claim: None for claim in answer.claims if not place_in(source, claim.text)}
    claims = tuple(claim for claim in answer.claims if claim not in misquoted)
    return answer.model_copy(update={"claims": claims, "misquoted": tuple(misquoted)})
