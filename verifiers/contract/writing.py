"""Have the auditor write the contract. It is given the task and the base, and nothing of the work."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from ...agents.briefs import Brief
from ...agents.models.records import ContextOverflow, Reply
from ...agents.quoting import clip, one_line, quote
from ..auditor.answer import Unreadable
from ..auditor.conversation import Auditor, Conversation, consult, room_of
from ..case import FreshRunner
from ..records.requirements import Contract
from ..task.parts import abridged, part_from, sentences_in
from .answer import ANSWER, Entry, Item, corrected, read_items
from .draft import Draft
from .instructions import ASK_AGAIN, FOLLOW_UP, ONE_PART, PRESERVING, YOUR_TURN, instructions
from .trying import run_on_base
from .unquoted import belongs_elsewhere, quotes_task

MOST_BACKGROUND = 60_000
"""Characters. Every part pays for it."""
FEWEST_TO_HALVE = 4
"""Sentences. A reply that cannot hold the checks of fewer is at fault itself."""
SHORTEST_TO_HALVE = 1000


class TooLong(Exception):
    """The part does not fit the auditor's context, or its checks one reply."""


def write_part(
    contract: Contract, brief: Brief, base: str, auditor: Auditor, runner: FreshRunner
) -> Contract:
    """Add the requirements of the pending words or, if they are long, of their next part.

    A part that proves too long adds none, and the next is half as long. Raises `AuditFailed`.
    """
    words = "\n\n".join(contract.pending)
    longest = room_of(auditor) // 2
    part = part_from(words, contract.written, min(contract.longest_part or longest, longest))
    writing = _Writing(contract, brief, base, runner, words, part)
    told = instructions(auditor.conditions, auditor.steps)
    try:
        written = consult(auditor, "contract", told, writing.material, ANSWER, writing.talk)
    except TooLong:
        return contract.model_copy(update={"longest_part": len(part) // 2, "failure": None})
    if part.stop == len(words):
        return written
    unfinished = {name: getattr(contract, name) for name in ("pending", "auditor", "longest_part")}
    return written.model_copy(update={**unfinished, "written": part.stop})


@dataclass(frozen=True)
class _Writing:
    contract: Contract
    brief: Brief
    base: str
    runner: FreshRunner
    words: str
    part: range

    def material(self, room: int) -> str:
        contract, brief, part = self.contract, self.brief, self.part
        text = self.words[part.start : part.stop]
        if len(text) > max(room * 3 // 4, SHORTEST_TO_HALVE):
            raise TooLong
        checks = "\n".join(quote(check.command) for check in brief.checks) or "none"
        parts = [f"The user's checks, which code runs besides yours:\n{checks}"]
        if contract.auditor:
            each = max(min(room // 4 // max(len(contract.requirements), 1) - 10, 400), 40)
            earlier = "\n".join(
                quote(f"{one.id}: {one_line(one.text, each)}") for one in contract.requirements
            )
            parts += (
                f"The task so far, as background:\n{quote(abridged(brief.task, room // 8, text))}",
                f"Its requirements:\n{clip(earlier, room // 4) or 'none'}",
            )
        heading = FOLLOW_UP if contract.auditor else "Task:"
        if text == self.words:
            parts.append(f"{heading}\n{quote(text)}")
        else:
            left = max(room - len(text) - sum(map(len, parts)), 0)
            background = abridged(self.words, min(left * 2 // 3, MOST_BACKGROUND), text, part.start)
            parts += (f"{heading}\n{quote(background)}", f"{ONE_PART}\n{quote(text)}")
        return "\n\n".join((*parts, *([PRESERVING] if brief.kind == "preserve" else []), YOUR_TURN))

    def talk(self, conversation: Conversation) -> Contract:
        def read(reply: Reply) -> tuple[list[Item], str]:
            items = read_items(reply, conversation.shown)
            return [
                one for one in items if not belongs_elsewhere(self.words, one.text, self.part)
            ], reply.model

        def read_first(reply: Reply) -> tuple[list[Item], str]:
            if reply.cut_off and sentences_in(self.words, self.part) >= FEWEST_TO_HALVE:
                raise TooLong
            return read(reply)

        items, model = conversation.answer(read_first, ASK_AGAIN)
        draft = self._tried(items)
        if feedback := draft.feedback(conversation.room):
            conversation.say(feedback)
            with suppress(Unreadable, ContextOverflow):  # The first answer stands, with its flaws on record.
                draft = self._tried(corrected(items, conversation.answer(read, ASK_AGAIN)[0]))
        return draft.added_to(self.contract, model)

    def _tried(self, items: Sequence[Item]) -> Draft:
        entries = (item for item in items if isinstance(item, Entry) and quotes_task(self.words, item.text))
        runs = run_on_base({one.command: None for one in entries if one.command}, self.base, self.runner)
        return Draft(self.words, self.part, self.brief.task, self.base, items, runs)
