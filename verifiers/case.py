"""What the boundary is given: the case before it, and the means to gather evidence."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Protocol

from ..agents.briefs import Brief, Report
from ..sandboxes.git import Repository
from ..sandboxes.receipts import Purpose, Receipt
from .records.requirements import Contract, RequirementResult
from .records.rulings import Overruled
from .records.verdicts import AddedChecks, Claim, Demand, Verdict

SLOWDOWN_WHEN_ALTERED = 10
LEAST_SECONDS_WHEN_ALTERED = 120

Edits = Mapping[str, bytes | None]
"""New contents, by path. None deletes a file."""


@dataclass(frozen=True)
class RootExam:
    """What only the root faces."""

    final_checks: tuple[str, ...] = ()
    hidden_checks: tuple[str, ...] = ()
    hidden_tree: str | None = None


@dataclass(frozen=True)
class Outside:
    """The work was done outside Countersign, so there are no receipts of it."""

    about_the_head: str
    """The part of the report that was written of this very tree, and not of an earlier commit."""


@dataclass(frozen=True)
class Case:
    agent: str
    brief: Brief
    report: Report
    base: str
    tree: str
    commit: str = ""
    origin: str | None = None
    """The tree whose exam counts, if not the base. A follow-up's base holds the agent's own tests too."""
    began: datetime | None = None
    """When the run started. What the agent says it opened on GitHub can be no older."""
    root_checks: tuple[str, ...] = ()
    """They define "all tests"."""
    root_exam: RootExam = field(default_factory=RootExam)
    contract: Contract | None = None
    """A child has the part that it was handed. It holds the repairs that were accepted at earlier reports."""
    given_up: tuple[RequirementResult, ...] = ()
    """At its earlier reports."""
    receipts: tuple[Receipt, ...] = ()
    """Of the agent's own commands and its verified descendants', oldest first."""
    children: Mapping[str, Verdict] = field(default_factory=dict[str, Verdict])
    child_claims: tuple[Claim, ...] = ()
    """As they stand now, after any retraction, and so are `earlier_claims`."""
    earlier_claims: Mapping[str, Claim] = field(default_factory=dict[str, Claim])
    demands: tuple[Demand, ...] = ()
    """Of earlier audits. Any audit may add to them, since an agent can special-case what it was shown."""
    earlier_demands: tuple[Demand, ...] = ()
    """Those of them that were made before the user's latest words, which may overrule them."""
    objected_to: frozenset[str] = frozenset()
    """The ids of the requirements and demands that failed at an earlier report."""
    struck: tuple[str, ...] = ()
    """The commands of the demands that the user would not have."""
    carried_demands: tuple[Demand, ...] = ()
    """They failed on work that was merged into this."""
    from_other_attempts: AddedChecks = field(default_factory=AddedChecks)
    """They count as this audit's own, so the auditor may correct or withdraw one that fails."""
    overruled: tuple[Overruled, ...] = ()
    """At its earlier reports, and at its descendants'."""
    users_task: str | None = None
    """Where a parent wrote the brief. Only the user's words can overrule a test."""
    experiments: bool = False
    """Whether a check may be run again to find leads."""
    leak: str | None = None
    """Where the work holds one of the user's secrets. Only the host knows those."""
    outside: Outside | None = None
    has_auditor: bool = True

    @property
    def first_tree(self) -> str:
        return self.origin or self.base

    @property
    def users_words(self) -> str:
        return self.users_task or self.brief.task


class FreshRunner(Protocol):
    """Runs commands in fresh sandboxes, and sees to it that all evidence is written down."""

    @property
    def repository(self) -> Repository: ...

    def runs(
        self, tree: str, command: str, purpose: Purpose, at_least: int = 1, within: float = math.inf
    ) -> tuple[Receipt, ...]:
        """Every fresh run of this command on this tree so far, after making any that are missing.

        `within` shortens the time that those may take.
        """
        ...

    def look_up(self, tree: str, request: str, answer: str, holds: bool) -> Receipt:
        """Write down something that the host read for itself."""
        ...

    def new_id(self, prefix: str) -> str: ...


def run_once(runner: FreshRunner, tree: str, command: str, purpose: Purpose = "probe") -> Receipt:
    """One fresh run. Where there have been several, a failing one speaks for them."""
    runs = runner.runs(tree, command, purpose)
    return next((run for run in runs if not run.passed), runs[0])


def run_altered(
    runner: FreshRunner, real: Receipt, edits: Edits, purpose: Purpose = "exam", command: str | None = None
) -> Receipt:
    """The real run again, or another command, on its tree with these edits. A test may well hang there."""
    within = max(LEAST_SECONDS_WHEN_ALTERED, SLOWDOWN_WHEN_ALTERED * real.seconds)
    tree = runner.repository.edit(real.tree_before, edits)
    return runner.runs(tree, command or real.command, purpose, within=within)[0]
