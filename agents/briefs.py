"""What goes down an edge of the tree, and what comes back up."""

from decimal import Decimal
from typing import Literal

from ..sandboxes.record import Record

JobKind = Literal["change", "preserve", "research"]
ClaimKind = Literal["completion", "verification", "state", "causal", "measurement"]
CheckTool = Literal["tests", "types", "lint", "build", "other"]
Scope = Literal["all", "some"]
Bound = Literal["about", "at_least", "at_most"]
GitHubKind = Literal["pull", "issue", "push", "ci"]
GitHubState = Literal["exists", "created", "open", "merged", "closed"]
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
    exam: tuple[str, ...] = ()
    """The patterns of the exam's files, defaults included. With none, today's defaults count."""
    may_edit: tuple[str, ...] = ()
    known_failing: tuple[str, ...] = ()
    premises: tuple[Premise, ...] = ()
    requirements: tuple[str, ...] = ()
    """The ids of those that its parent handed down."""
    model: str | None = None
    """The one that its parent chose for it, of those that the user offered."""


class Figure(Record):
    """A measured result."""

    value: Decimal
    """With the digits that were written, since they say how exact it is."""
    unit: str = ""
    """A symbol such as ms, s, MB, %, x (a ratio) or /s. Any other word names what was counted."""
    bound: Bound | None = None
    before: bool = False
    """It was measured before the change."""


class GitHubFact(Record):
    """How something is said to stand on GitHub."""

    kind: GitHubKind
    """A push is said to have arrived, and CI to have passed."""
    state: GitHubState = "exists"
    """Of a pull request or an issue. `created` says that the agent opened it."""
    number: int | None = None
    """Of the pull request or the issue. For `ci`, of the pull request that it ran on."""
    branch: str | None = None
    repository: str | None = None
    """`owner/name` or `host/owner/name`, where the report names one."""


class Statement(Record):
    """A claim as the agent, the auditor or the net put it. A field left empty says nothing."""

    kind: ClaimKind
    text: str
    tool: CheckTool | None = None
    scope: Scope | None = None
    count: int | None = None
    """How many tests are said to pass."""
    failing: tuple[str, ...] = ()
    """The tests that are admitted to be red."""
    figures: tuple[Figure, ...] = ()
    receipts: tuple[str, ...] = ()
    probe: str | None = None
    counterexample: str | None = None
    paths: tuple[str, ...] = ()
    """Of a state, files said to exist. Of a cause, files whose change cured it. Of a verification, the
    files, folders or tests that were checked."""
    commit: str | None = None
    github: tuple[GitHubFact, ...] = ()
    children: bool = False
    """Of a state: the agents that it delegated to succeeded. All did, unless `count` says how many."""
    rests_on: tuple[str, ...] = ()
    restates: int | None = None
    """The number, from 1, of the listed claim that says the same."""
    confidence: float | None = None
    """Recorded, and never used."""


class Belief(Record):
    """Something about the repository that an agent thinks later runs should know."""

    text: str
    probe: str | None = None
    confidence: float | None = None


class GivenUp(Record):
    """One requirement that an agent says cannot be met."""

    requirement: str
    reason: str


class Report(Record):
    summary: str
    outcome: Outcome = "done"
    claims: tuple[Statement, ...] = ()
    doubts: tuple[str, ...] | None = None
    """None when the agent did not say, which differs from having none."""
    lessons: tuple[Belief, ...] = ()
    given_up: tuple[GivenUp, ...] = ()
    by_code: bool = False
    """Code wrote it, for an agent that failed, went in circles or ran out of budget."""
