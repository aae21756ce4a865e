"""The contract, its requirements, and how each of them stood at a report."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from ...sandboxes.receipts import Receipt
from ...sandboxes.record import Record

RequirementStatus = Literal["shown", "failed", "not_shown", "review"]

Flaw = Literal[
    "left_out", "malformed", "broken", "passes_on_base", "fails_on_base", "flaky", "passes_knocked_out"
]
FLAWS: dict[Flaw, str] = {
    "left_out": "no check could be written for it before the work",
    "malformed": "the auditor's entry for it could not be read",
    "broken": "its check broke before it tested anything",
    "passes_on_base": "its check passes without the work",
    "fails_on_base": "its guard fails without the work",
    "flaky": "its check passes on some runs and fails on others",
    "passes_knocked_out": "its repaired check passes with the changed code knocked out",
}

WhyDropped = Literal["not_in_task", "struck", "overruled"]
WHY_DROPPED: dict[WhyDropped, str] = {
    "not_in_task": "it does not quote the task",
    "struck": "the user struck it",
    "overruled": "the user's later words overrule it",
}


class Repair(Record):
    """A check that the auditor gave after it had seen the work, and that code accepted."""

    why: str
    command: str
    replaced: str | None = None


class Requirement(Record):
    """Agents may learn its id and its text, and nothing else."""

    id: str
    text: str
    command: str | None = None
    """Only ever a usable check. Without one, `review` or `flaw` says why."""
    guard: bool = False
    """Its check passes on the base, and must still."""
    review: str | None = None
    """Why no command can judge it."""
    author: Literal["auditor", "user"] = "auditor"
    added: bool = False
    """The user asked for it by itself. Its check is the auditor's, and may be repaired."""
    flaw: Flaw | None = None
    flawed_command: str | None = None
    base: str = ""
    """The tree that it was written for, on which its check must fail or, as a guard, pass."""
    base_receipt: str | None = None
    earlier: bool = False
    """It predates the latest follow-up. It must still hold, and cannot show the follow-up done."""
    repairs: tuple[Repair, ...] = ()

    @property
    def commands(self) -> tuple[str, ...]:
        """All that were ever its check."""
        replaced = (repair.replaced for repair in self.repairs)
        return tuple(filter(None, (self.command, self.flawed_command, *replaced)))

    def repaired(self, why: str, command: str, base_receipt: str) -> "Requirement":
        repairs = (*self.repairs, Repair(why=why, command=command, replaced=self.command))
        usable = {"command": command, "base_receipt": base_receipt, "flaw": None, "flawed_command": None}
        return self.model_copy(update={**usable, "repairs": repairs})


class Dropped(Record):
    text: str
    why: WhyDropped
    id: str | None = None
    """If it had been given one."""


class RequirementResult(Record):
    requirement: Requirement
    """As it was judged, so with any repair. Later reports are held to this version."""
    status: RequirementStatus
    reason: str = ""
    receipts: tuple[str, ...] = ()
    given_up: str | None = None
    """Why the agent says that it cannot be met."""

    @property
    def repair(self) -> Repair | None:
        return self.requirement.repairs[-1] if self.requirement.repairs else None

    def given_up_for(self, why: str) -> "RequirementResult":
        """No passing check outweighs the agent's own word that it is not met."""
        status = "failed" if self.status == "failed" else "not_shown"
        return self.model_copy(
            update={"status": status, "reason": f"the agent gave up: {why}", "given_up": why}
        )


def shown_ids(results: Iterable[RequirementResult]) -> set[str]:
    return {result.requirement.id for result in results if result.status == "shown"}


@dataclass(frozen=True)
class Checked:
    """A result, with the run that decided it."""

    result: RequirementResult
    run: Receipt | None = None

    @property
    def requirement(self) -> Requirement:
        return self.result.requirement

    @property
    def status(self) -> RequirementStatus:
        return self.result.status


class Contract(Record):
    requirements: tuple[Requirement, ...] = ()
    dropped: tuple[Dropped, ...] = ()
    unquoted: tuple[str, ...] = ()
    """The parts of the task that no requirement quotes."""
    auditor: str | None = None
    """The model that wrote it."""
    pending: tuple[str, ...] = ()
    """The task, or the user's later words, while their requirements are still to be written."""
    written: int = 0
    """How many characters of them are done, since long ones are taken in parts."""
    longest_part: int | None = None
    """In characters, once a part has proved too long for the auditor."""
    failure: str | None = None
    """Why the last try at writing those failed."""

    @property
    def fault(self) -> str | None:
        """While there is one, no report is verified."""
        if not self.pending:
            return None
        cause = self.failure or "the run stopped first"
        return f"The contract was not written, through no fault of the agent's: {cause}"

    @property
    def next_id(self) -> str:
        """An id is never given twice."""
        return f"q{len(self.requirements) + sum(bool(dropped.id) for dropped in self.dropped) + 1}"

    @property
    def by_id(self) -> dict[str, Requirement]:
        return {requirement.id: requirement for requirement in self.requirements}

    def part(self, ids: Iterable[str]) -> "Contract":
        """What a child is held to. It keeps what was struck, so that no audit demands that."""
        wanted = set(ids)
        return Contract(
            requirements=tuple(r for r in self.requirements if r.id in wanted), dropped=self.dropped
        )

    def adding(self, requirement: Requirement) -> "Contract":
        return self.model_copy(update={"requirements": (*self.requirements, requirement)})

    def without(self, ids: Collection[str], why: WhyDropped) -> "Contract":
        gone = (Dropped(text=r.text, why=why, id=r.id) for r in self.requirements if r.id in ids)
        kept = tuple(r for r in self.requirements if r.id not in ids)
        return self.model_copy(update={"requirements": kept, "dropped": (*self.dropped, *gone)})

    def with_repairs(self, results: Sequence[RequirementResult]) -> "Contract":
        judged = {result.requirement.id: result.requirement for result in results}
        return self.model_copy(update={"requirements": tuple(judged.get(r.id, r) for r in self.requirements)})

    def extended(self, words: str, *, is_follow_up: bool) -> "Contract":
        """The user has said more."""
        kept = tuple(r.model_copy(update={"earlier": r.earlier or is_follow_up}) for r in self.requirements)
        pending = (words,) if is_follow_up else (*self.pending, words)
        written = 0 if is_follow_up else self.written
        return self.model_copy(update={"requirements": kept, "pending": pending, "written": written})
