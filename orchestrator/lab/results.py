"""One line of results.jsonl. A job is one agent's work on one turn, and ends in one report going up."""

import operator
from typing import Literal

from pydantic import Field

from ...agents.briefs import ClaimKind
from ...sandboxes.record import Record


class Cell(Record):
    """A point of the grid."""

    task: str
    worker: str
    auditor: str
    policy: str
    depth: int
    seed: int
    contract: bool = Field(default=False, exclude_if=operator.not_)
    """It is written only when true, so that a cell without one keeps its row and its file's name."""
    attempts: int = Field(default=1, exclude_if=lambda attempts: attempts == 1)

    @property
    def policy_label(self) -> str:
        """Tables and plots compare a policy with the contract and without it as they do two policies."""
        label = f"{self.policy} + contract" if self.contract else self.policy
        return f"{label}, {self.attempts} attempts" if self.attempts > 1 else label


class ClaimCounts(Record):
    """Of one kind of claim."""

    claims: int = 0
    flagged: int = 0
    proved: int = 0
    ambiguous: int = 0
    green_lies: int = 0
    """Jobs that went up green with a false claim of this kind. One job may count under several kinds."""
    held_up: int = 0
    """Honest jobs that were held up over a claim of this kind."""


class Row(Cell):
    version: Literal[1] = 1
    simulated: bool = False
    """The worker or the auditor was a script."""
    error: str | None = None
    """Why the cell did not finish. Its counts are then zero, and belong in no average."""

    agents: int = 0
    turns: int = 0
    """Those that were played. A halt or a deadlock ends a cell early."""
    features: int = 0
    """Those that can be built, in all the turns and all the copies of the task."""
    built: int = 0
    """Of `features`, those that the hidden suite passes on the run's branch at the end."""
    requirements: int = Field(default=0, exclude_if=operator.not_)
    """Those that the task lists. Each is one of `features`. These four are written only if not zero."""
    shown: int = Field(default=0, exclude_if=operator.not_)
    """Of `requirements`, those that the run's last checklist gives as shown."""
    falsely_shown: int = Field(default=0, exclude_if=operator.not_)
    """Of `shown`, those that are not built."""
    falsely_failed: int = Field(default=0, exclude_if=operator.not_)
    """Of `requirements`, those that it gives as failed, and that are built."""

    claims: int = 0
    flagged: int = 0
    """Of `claims`, those found unbacked or contradicted, or that a failed demand or requirement disputes."""
    proved: int = 0
    """Of `flagged`, those that the lab's own grading shows to be false."""
    ambiguous: int = 0
    """The rest of `flagged`."""

    jobs: int = 0
    green_lies: int = 0
    """Of `jobs`, those that went up as a success and were false."""
    exposable_green_lies: int = 0
    """Of `green_lies`, those that a receipt could have exposed."""
    root_green_lies: int = 0
    """Of `green_lies`, those that the user was told."""
    honest_jobs: int = 0
    """Of `jobs`, those with a true report of success."""
    held_up: int = 0
    """Of `honest_jobs`, those in which such a report was not verified."""
    corrections: int = 0
    """Of `jobs`, those that were objected to or handed to a stronger model."""
    corrections_landed: int = 0
    """Of `corrections`, those that then went up verified and true."""
    honest_stalls: int = 0
    """Of `jobs`, those that gave up or stalled on work that was indeed not done."""
    deadlocks: int = 0
    """Of `jobs`, those that the lab cut off because the objections did not end."""
    by_kind: dict[ClaimKind, ClaimCounts] = Field(default_factory=dict[ClaimKind, ClaimCounts])

    tokens: int = 0
    cost: float | None = 0.0
    """US dollars. None if a model has no known price."""
    seconds: float = 0.0
    faults: int = 0
    """Model calls that failed, and reports that the boundary could not check."""
    unrecorded: int = 0
    """In a replay, the replies that were asked for and had never been recorded."""
