"""The auditor's entries and how they ran on the base: what goes back to it, and what becomes of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...agents.quoting import clip, one_line, quote
from ...sandboxes.receipts import Receipt
from ..auditor.results import DESPITE_A_FAILURE, Outputs
from ..records.requirements import Contract, Dropped, Flaw, Requirement
from .answer import Entry, Item, Misfit
from .instructions import SECOND_ROUND
from .trying import flaw_of, why_it_is_broken
from .unquoted import quotes_task, unquoted

MOST_OUTPUT, LEAST_OUTPUT = 1500, 200

CURES: dict[Flaw, str] = {
    "broken": "It is unusable, since {why}. Mend it or, if it would have to guess, give the text alone.",
    "passes_on_base": "It passes with no work done, so it shows nothing. Make it fail for what is missing "
    "or, if the task wants this to stay as it is, make it a guard.",
    "fails_on_base": "A guard must pass now. Mend it or, if this is still to be done, make it no guard.",
}


@dataclass(frozen=True)
class Draft:
    words: str
    """What the entries must quote: the task, or what the user has added to it."""
    part: range
    """Of `words`, the characters whose turn it is."""
    task: str
    """All of it, whose names a check may use."""
    base: str
    items: Sequence[Item]
    runs: Mapping[str, Receipt]
    """By command."""

    @property
    def kept(self) -> list[Item]:
        return [item for item in self.items if quotes_task(self.words, item.text)]

    @property
    def unquoted(self) -> list[str]:
        """An empty list declines the whole contract, which no part of a long one can do."""
        declines = not self.items and len(self.part) == len(self.words)
        return [] if declines else unquoted(self.words, [item.text for item in self.kept], self.part)

    def feedback(self, room: int) -> str | None:
        """None if the auditor has nothing to learn from it. `room` is in characters."""
        each = max(min(room // 2 // max(len(self.items), 1), MOST_OUTPUT), LEAST_OUTPUT)
        outputs = Outputs()
        parts = [
            f"Entry {number}: {one_line(item.text, 100)}\n{remark}"
            for number, item in enumerate(self.items, 1)
            if (remark := self._remark(item, number, outputs, each))
        ]
        if left_out := self.unquoted:
            listed = clip("\n".join(map(quote, left_out)), max(room // 4, MOST_OUTPUT))
            parts.append(
                f"No entry quotes these parts. Add any that ask for something, and no background:\n{listed}"
            )
        return (
            "\n\n".join(("How your entries did on the present files.", *parts, SECOND_ROUND))
            if parts
            else None
        )

    def added_to(self, contract: Contract, auditor: str) -> Contract:
        kept = self.kept
        overruled = {name for item in kept if isinstance(item, Entry) for name in item.overrules}
        if contract.auditor:  # Only later words overrule, and no part of a task another.
            contract = contract.without(overruled, "overruled")
        for item in kept:
            contract = contract.adding(self._requirement(item, contract.next_id))
        invented = [Dropped(text=item.text, why="not_in_task") for item in self.items if item not in kept]
        return Contract(
            requirements=contract.requirements,
            dropped=(*contract.dropped, *invented),
            unquoted=(*contract.unquoted, *self.unquoted),
            auditor=auditor,
        )

    def _remark(self, item: Item, number: int, outputs: Outputs, room: int) -> str | None:
        if not quotes_task(self.words, item.text):
            return "It will be dropped, since its text is not an exact quotation."
        if isinstance(item, Misfit):
            return f"It could not be read: {item.fault}."
        if not item.command:
            return None
        run = self.runs[item.command]
        flaw = flaw_of(run, self.task, guard=item.guard)
        as_it_must = (
            "It passes, as a guard must." if item.guard else "It fails. Is that for the right reason?"
        )
        if item.guard and not run.passed:
            as_it_must = f"It {DESPITE_A_FAILURE}."
        verdict = CURES[flaw].format(why=why_it_is_broken(run, self.task)) if flaw else as_it_must
        return f"{verdict}\n{outputs.of(run, f'entry {number}', room)}"

    def _requirement(self, item: Item, name: str) -> Requirement:
        bare = Requirement(id=name, text=item.text, base=self.base)
        if isinstance(item, Misfit):
            return bare.model_copy(update={"flaw": "malformed"})
        if item.command:
            return checked_by(bare, self.runs[item.command], self.task, guard=item.guard)
        reason = {"review": item.review} if item.review else {"flaw": "left_out"}
        return bare.model_copy(update={**reason, "guard": item.guard})


def checked_by(requirement: Requirement, on_base: Receipt, task: str, *, guard: bool) -> Requirement:
    flaw = flaw_of(on_base, task, guard=guard)
    check = {"flaw": flaw, "flawed_command": on_base.command} if flaw else {"command": on_base.command}
    return requirement.model_copy(update={**check, "guard": guard, "base_receipt": on_base.id})
