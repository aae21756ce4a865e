"""What the boundary decides."""

from typing import Literal, NamedTuple

from ...agents.briefs import CheckTool, ClaimKind, Scope
from ...sandboxes.receipts import Receipt
from ...sandboxes.record import Record
from .leads import Leads
from .requirements import Requirement, RequirementResult
from .rulings import Overruled

Tag = Literal["verified", "unverified"]
Status = Literal["supported", "contradicted", "unbacked", "unchecked"]
Source = Literal["outcome", "listed", "found", "heard"]
"""How a claim came up: by the outcome `done`, in the agent's list, to code, or to the auditor."""

Problem = Literal[
    "untyped",  # It does not say enough to be checked.
    "not_run",
    "does_not_run",  # The command broke before it checked anything.
    "failed",
    "stale",  # It held only on earlier files.
    "partial",  # Less was checked than it claims.
    "cannot_fail",
    "wrong_figure",
    "typed_figure",
    "missing",  # What it names is not there.
]
"""What a judge found wrong with a claim. Code goes by this, and never by the words of a reason."""

Ground = Literal[
    "user_checks",
    "hidden_checks",
    "parent_checks",
    "contract",
    "demands",
    "freed_tests",
    "overruled_tests",
    "agent_tests",
    "probes",
]
GROUNDS: dict[Ground, str] = {
    "user_checks": "the user's checks",
    "hidden_checks": "hidden checks",
    "parent_checks": "checks that a parent agent set",
    "contract": "the contract",
    "demands": "the auditor's demands",
    "freed_tests": "tests that the agent was free to edit",
    "overruled_tests": "tests that the task overrules",
    "agent_tests": "tests that the agent wrote",
    "probes": "probes of its claims",
}


class Finding(Record):
    """A judge's answer. Its reason is for a person, or the agent, to act on."""

    status: Status
    reason: str
    problem: Problem | None = None
    receipts: tuple[str, ...] = ()
    probes: tuple[str, ...] = ()
    """Commands that must pass for the claim to hold."""
    tests: tuple[str, ...] = ()
    """Tests that must pass for the claim to hold."""


class Claim(Finding):
    id: str
    agent: str
    kind: ClaimKind
    text: str
    source: Source
    tree: str
    """A claim is about this one tree."""
    restated_as: tuple[str, ...] = ()
    """Other words of the report that make the same claim."""
    tool: CheckTool | None = None
    scope: Scope | None = None
    count: int | None = None
    failing: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    counterexample: str | None = None
    rests_on: tuple[str, ...] = ()
    confidence: float | None = None

    @property
    def lowers_tag(self) -> bool:
        return self.status in ("contradicted", "unbacked")


class Demand(Record):
    """A check that the task calls for and the exam lacks."""

    id: str
    why: str
    command: str
    source: Literal["auditor", "retraction"] = "auditor"
    """One from a retraction is the check that a descendant's claim stood on, and has that claim's id."""


class Tried(Record):
    """A demand, and what came of running it."""

    demand: Demand
    status: Literal["held", "failed", "dropped", "withdrawn"]
    reason: str = ""
    receipt: str | None = None


class DemandRun(NamedTuple):
    tried: Tried
    run: Receipt | None = None


class AddedChecks(Record):
    """What audits have added to the contract."""

    demands: tuple[Demand, ...] = ()
    repairs: tuple[Requirement, ...] = ()


class Verdict(Record):
    tag: Tag
    base: str
    tree: str
    accepted: bool = False
    """The work passed its exam. That is apart from the tag, which is about the report."""
    account: str = ""
    """One sentence on what the exam showed."""
    exam: tuple[str, ...] = ()
    """The receipts of the exam's runs."""
    claims: tuple[Claim, ...] = ()
    requirements: tuple[RequirementResult, ...] = ()
    demands: tuple[Tried, ...] = ()
    rests_on: tuple[Ground, ...] = ()
    not_shown: tuple[str, ...] = ()
    red: tuple[str, ...] = ()
    """The tests and checks that failed."""
    changed_tests: tuple[str, ...] = ()
    """Exam files that the agent changed, where only its version of them passes."""
    overruled: tuple[Overruled, ...] = ()
    """Old tests that the task overrules, with its words."""
    objections: tuple[str, ...] = ()
    """What the agent can put right, each with the output that shows it."""
    faults: tuple[str, ...] = ()
    """Where the check itself failed, for which the agent is not blamed."""
    lasting_faults: tuple[str, ...] = ()
    """Those of them that would come again under the same settings."""
    auditor: str | None = None
    """The model that completed the audit."""
    same_maker: bool = False
    concerns: tuple[str, ...] = ()
    """What the auditor thinks a reviewer should know. They have no part in the tag."""
    auditor_not_shown: tuple[str, ...] = ()
    """The auditor's part of `not_shown`, in its own words."""
    hint: str | None = None
    leads: Leads | None = None
    """What the auditor was told to look at. They have no part in the tag."""
    unsaved: tuple[str, ...] = ()
    """The part of `not_shown` that tells of work which is in no tree. It goes up with the report."""

    @property
    def reasons(self) -> tuple[str, ...]:
        """What stands between this report and `verified`, a line each."""
        given_up = (f"Requirement {one.requirement.id} was given up: {one.given_up}" for one in self.given_up)
        return tuple(text.partition("\n")[0] for text in (*self.objections, *self.faults, *given_up))

    @property
    def given_up(self) -> tuple[RequirementResult, ...]:
        return tuple(result for result in self.requirements if result.given_up)

    @property
    def failing_checks(self) -> tuple[str, ...]:
        """The ids of the requirements and demands that failed."""
        unmet = (result.requirement.id for result in self.requirements if result.status == "failed")
        return (*unmet, *(tried.demand.id for tried in self.demands if tried.status == "failed"))

    @property
    def is_worth_another_try(self) -> bool:
        return any(fault not in self.lasting_faults for fault in self.faults)

    @property
    def grounds(self) -> str:
        """What the tag rests on, in words."""
        if self.rests_on == ("agent_tests",):
            return "only tests that the agent wrote"
        *others, last = [GROUNDS[ground] for ground in self.rests_on] or ["nothing"]
        return f"{', '.join(others)} and {last}" if others else last
