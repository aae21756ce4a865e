"""A claim as the judges get it."""

from dataclasses import dataclass, replace

from ...agents.briefs import CheckTool, ClaimKind, Figure, GitHubFact, Scope, Statement
from ..records.verdicts import Source

TYPED_FIELDS = ("tool", "scope", "count", "failing", "figures", "paths", "commit", "github", "children")
"""What a claim says, as against the evidence that is offered for it. `Statement` explains them."""


@dataclass(frozen=True)
class Probe:
    command: str
    counterexample: str | None
    by_auditor: bool


@dataclass(frozen=True)
class ReportedClaim:
    """One claim, with all that the agent and the auditor offered for it."""

    kind: ClaimKind
    text: str
    source: Source
    tool: CheckTool | None = None
    scope: Scope | None = None
    count: int | None = None
    failing: tuple[str, ...] = ()
    figures: tuple[Figure, ...] = ()
    paths: tuple[str, ...] = ()
    commit: str | None = None
    github: tuple[GitHubFact, ...] = ()
    children: bool = False
    programs: frozenset[str] = frozenset()
    """Those of its tool that it names, where no auditor has read it. Only a run of one can back it."""
    receipts: tuple[str, ...] = ()
    linked: tuple[str, ...] = ()
    """Receipts that the auditor, not the agent, tied to it."""
    linked_paths: tuple[str, ...] = ()
    """Paths that the auditor or the net, not the agent, read in its words."""
    is_heard: bool = False
    """The auditor read it too."""
    probes: tuple[Probe, ...] = ()
    rests_on: tuple[str, ...] = ()
    confidence: float | None = None
    restated_as: tuple[str, ...] = ()
    """Other words of the report that make the same claim."""
    others: tuple["ReportedClaim", ...] = ()
    """Further readings of the same words."""

    @classmethod
    def of(cls, statement: Statement, source: Source) -> "ReportedClaim":
        by_auditor = source == "heard"
        return cls(
            statement.kind,
            statement.text,
            source,
            **{name: getattr(statement, name) for name in TYPED_FIELDS},
            receipts=statement.receipts,
            linked=statement.receipts if by_auditor else (),
            linked_paths=() if source == "listed" else statement.paths,
            is_heard=by_auditor,
            probes=(Probe(statement.probe, statement.counterexample, by_auditor),) if statement.probe else (),
            rests_on=statement.rests_on,
            confidence=statement.confidence if source == "listed" else None,
        )

    @property
    def readings(self) -> tuple["ReportedClaim", ...]:
        """A judge gets one at a time, and the claim holds only if all do."""
        return (replace(self, others=()), *self.others)
