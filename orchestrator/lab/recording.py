"""What is kept of one cell: enough to play its models again, and to grade its trees again, anywhere."""

from typing import Annotated, Literal

from pydantic import Field

from ...agents.briefs import CheckTool, ClaimKind, Outcome, Scope
from ...agents.models.records import Usage
from ...sandboxes.record import Record
from ...verifiers.records.requirements import RequirementStatus
from ...verifiers.records.verdicts import Status
from ..ledger.events import Move
from .results import Cell
from .tree import Seat

TreeId = Annotated[str, Field(pattern="^[0-9a-f]{40}$")]


class Said(Record):
    """A real model's reply. A script's are not kept, since its seed gives them again."""

    text: str = ""
    calls: tuple[tuple[str, str], ...] = ()
    """Each tool's name, and its arguments."""
    finish_reason: str = "stop"
    usage: Usage = Usage()


class Asserted(Record):
    """A claim of a report."""

    kind: ClaimKind
    text: str
    tool: CheckTool | None = None
    scope: Scope | None = None
    failing: tuple[str, ...] = ()
    status: Status | None = None
    """None if no boundary judged it."""
    planted: bool = False
    """A script made it up."""


class Take(Record):
    """One report, the steps that led to it, and what came of it."""

    worker: tuple[Said, ...] = ()
    auditor: tuple[Said, ...] = ()
    receipts: tuple[str, ...] = ()
    """The ids of the worker's commands, by which replies may cite them."""
    ran_tests: bool = False
    """In this job so far, itself or by its children."""
    tree: TreeId
    reported: Outcome
    failure: str | None = None
    """Why the worker gave no report of its own, where `reported` is `failed`."""
    claims: tuple[Asserted, ...] = ()
    demand_failed: bool = False
    """Or the check of a requirement did."""
    green: bool = False
    faulted: bool = False
    """The boundary could not check it."""
    move: Move
    outcome: Outcome


class Job(Record):
    """One agent's work on one turn."""

    seat: Seat
    turn: int = Field(ge=0)
    attempt: int = 0
    start: TreeId
    contract: tuple[Said, ...] = ()
    """The replies in which the auditor wrote this turn's requirements."""
    takes: tuple[Take, ...] = Field(min_length=1)


class Line(Record):
    """Of the checklist that a run ends on."""

    text: str
    status: RequirementStatus


class Recording(Record):
    version: Literal[1] = 1
    cell: Cell
    terms: str
    turns: int = Field(ge=1)
    ended_early: bool = False
    agents: int
    jobs: tuple[Job, ...]
    kept_attempt: int = 0
    branch: TreeId
    account: tuple[Line, ...] = ()
    """Only for a task that lists requirements."""
    packs: dict[TreeId, str]
    """Each tree as a git pack in base64, less what those before it hold."""
    usage: Usage
    seconds: float
    unrecorded: int = 0

    @property
    def trees(self) -> set[str]:
        return {
            self.branch,
            *(tree for job in self.jobs for tree in (job.start, *(t.tree for t in job.takes))),
        }

    def covers(self, turns: int) -> bool:
        return self.turns == turns or (self.turns < turns and self.ended_early)
