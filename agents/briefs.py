"""What goes down an edge of the tree, and what comes back up."""

from typing import Literal

from ..sandboxes.record import Record

JobKind = Literal["change", "preserve", "research"]
ClaimKind = Literal["completion", "verification", "state", "causal", "measurement"]
Outcome = Literal["done", "gave_up", "stalled", "out_of_budget", "paused", "failed"]


class Check(Record):
    command: str
    author: Literal["user", "parent"] = "user"


class Premise(Record):
    """Something that a parent handed down as given. Code sets `verified`; the parent cannot."""

    text: str
    verified: bool = False
    claim: str | None = None


class Brief(Record):
    task: str
    kind: JobKind = "change"
    checks: tuple[Check, ...] = ()
    """The agent's own, which must pass."""
    inherited: tuple[Check, ...] = ()
    """Its ancestors', which must not get worse."""
    may_edit: tuple[str, ...] = ()
    known_failing: tuple[str, ...] = ()
    premises: tuple[Premise, ...] = ()
    model: str | None = None
    """The one that its parent chose for it, of those that the user offered."""


class Statement(Record):
    """A claim as someone put it, before it is judged."""

    kind: ClaimKind
    text: str
    receipts: tuple[str, ...] = ()
    probe: str | None = None
    counterexample: str | None = None
    paths: tuple[str, ...] = ()
    rests_on: tuple[str, ...] = ()
    confidence: float | None = None
    """Recorded, and never used."""


class Belief(Record):
    """Something about the repository that an agent thinks later runs should know."""

    text: str
    probe: str | None = None
    confidence: float | None = None


class Report(Record):
    summary: str
    outcome: Outcome = "done"
    claims: tuple[Statement, ...] = ()
    doubts: tuple[str, ...] | None = None
    """None when the agent did not say, which differs from having none."""
    lessons: tuple[Belief, ...] = ()
    by_code: bool = False
    """Code wrote it, for an agent that failed, went in circles or ran out of budget."""
