"""One agent, as the ledger has it so far."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from ...agents.briefs import Brief, Outcome
from ...agents.models.folding import History
from ...agents.models.records import Reply, ToolCall, Usage
from ...sandboxes.receipts import Receipt
from ...verifiers.records.requirements import Contract, Requirement, RequirementResult, shown_ids
from ...verifiers.records.verdicts import Demand, Tag, Verdict
from .events import AgentStarted, CommandStarted, Compared, Handover, Judged, Reported
from .progress import Milestone, Results, as_they_stand

Activity = Literal["thinking", "running", "waiting", "checking", "ended"]
SpentOn = Literal["work", "contract", "audits"]
OPENING = 2
"""The system prompt and the brief, which are the first messages and always stay."""


@dataclass
class Attempt:
    """A report, and the verdict on it once there is one."""

    reported: Reported
    judged: Judged | None = None
    compared: Compared | None = None
    """If it is the report before, judged again with the checks of the run's other attempts."""

    @property
    def is_a_try(self) -> bool:
        """A pause or a spent budget also ends in a report, which says nothing of the agent."""
        return not self.compared and self.reported.report.outcome not in ("paused", "out_of_budget")

    @property
    def says_done(self) -> bool:
        return self.reported.report.outcome == "done"

    @property
    def commit(self) -> str:
        """The one that goes up."""
        return (self.judged and self.judged.commit) or self.reported.commit


@dataclass(frozen=True)
class Request:
    """An agent's task, or one of the user's answers to it."""

    text: str
    is_follow_up: bool = False
    attempts_before: int = 0
    children_before: int = 0


@dataclass(frozen=True)
class Turn:
    """A step and its result, boiled down to what tells whether it is the same as another."""

    fingerprint: int
    slept: bool = False
    job_running: bool = False


@dataclass
class Consultation:
    """What the auditor has said and run so far, which a resume plays back."""

    replies: list[Reply] = field(default_factory=list[Reply])
    receipts: list[Receipt] = field(default_factory=list[Receipt])


@dataclass
class Share:
    """What a root and all below it have used, the contract aside."""

    usage: Usage = field(default_factory=Usage)
    cost: float = 0
    """Of the calls that have a price."""
    steps: int = 0


@dataclass
class Agent:
    started: AgentStarted
    started_at: datetime
    depth: int
    root: str
    """The id of the root above it, or its own."""
    brief: Brief
    requests: list[Request]
    model: str
    base: str
    """The commit that its work is examined against."""
    commit: str
    """Its latest commit. Commands since then may have changed `tree`."""
    tree: str
    messages: History
    demands: tuple[Demand, ...]
    contract: Contract | None = None
    contract_told: str = ""
    """What it was last told of its requirements."""
    results: Results = ()
    """Of its requirements, at its latest report or merge."""
    results_tree: str = ""
    given_up: tuple[RequirementResult, ...] = ()
    milestones: list[Milestone] = field(default_factory=list[Milestone])
    """Only a root has any. The last is its best state."""
    earlier_demands: tuple[Demand, ...] = ()
    """Those that held before its latest follow-up."""
    withdrawn: set[str] = field(default_factory=set[str])
    """The ids of demands that it disputed with success."""
    usage: Usage = field(default_factory=Usage)
    """Its audits included, its children not."""
    models_used: set[str] = field(default_factory=set[str])
    receipts: list[Receipt] = field(default_factory=list[Receipt])
    """Of its own commands."""
    attempts: list[Attempt] = field(default_factory=list[Attempt])
    children: list[str] = field(default_factory=list[str])
    handovers: list[Handover] = field(default_factory=list[Handover])
    ending: Judged | None = None
    news: str | None = None

    calls: list[ToolCall] = field(default_factory=list[ToolCall])
    """Tool calls that have no result yet."""
    running: CommandStarted | None = None
    running_since: datetime | None = None
    awaited: list[str] = field(default_factory=list[str])
    """The children of the `delegate` call in hand."""
    notices: list[str] = field(default_factory=list[str])
    """To be told before its next turn."""
    objections: int = 0
    reply: Reply | None = None
    """Its latest, until code has reacted to all of it."""
    reminded_after: str | None = None
    """What it said without a tool call, if that was its turn before."""
    reminded_on: str | None = None
    """Its tree when it was last reminded, since its last objection or fresh start."""
    turns: list[Turn] = field(default_factory=list[Turn])
    """Its steps since the last fresh start, in which circles are looked for."""
    warned_at: int | None = None
    """How many turns it had taken when it was last warned of a circle."""
    notes: str | None = None
    """A summary of its history that was paid for, until a compaction has used it."""
    new_terms: str = ""
    """What it was last told in place of the terms in its opening."""
    answers: list[str] = field(default_factory=list[str])
    answers_read: set[str] = field(default_factory=set[str])
    """The ids of those of the run's that it has read."""
    auditing: Consultation = field(default_factory=Consultation)
    contracting: Consultation = field(default_factory=Consultation)

    @property
    def id(self) -> str:
        return self.started.agent

    @property
    def parent(self) -> str | None:
        return self.started.parent

    @property
    def job(self) -> Request:
        """The latest follow-up, or else its task."""
        return next((one for one in reversed(self.requests) if one.is_follow_up), self.requests[0])

    @property
    def awaits_contract(self) -> bool:
        return bool(self.contract and self.contract.pending)

    @property
    def contracting_now(self) -> bool:
        """The first try at its contract is under way."""
        return bool(self.contract and self.contract.pending and not self.contract.failure)

    @property
    def unjudged(self) -> Reported | None:
        last = self.attempts[-1] if self.attempts else None
        return last.reported if last and not last.judged else None

    @property
    def verdicts(self) -> list[Verdict]:
        return [attempt.judged.verdict for attempt in self.attempts if attempt.judged]

    @property
    def verdict(self) -> Verdict | None:
        """The latest, which is final once `ending` is set."""
        return next(reversed(self.verdicts), None)

    @property
    def requirements(self) -> dict[str, Requirement]:
        """Those that it holds, by id."""
        return self.contract.by_id if self.contract else {}

    @property
    def standing(self) -> Results:
        """Each of its requirements, as it was last seen."""
        return as_they_stand(self.contract, self.results, self.given_up)

    @property
    def best(self) -> Results:
        """Each of its requirements, at its last milestone."""
        return as_they_stand(
            self.contract, self.milestones[-1].results if self.milestones else (), self.given_up
        )

    def makes_progress(self, verdict: Verdict) -> bool:
        """It was sent back, and now shows more requirements than ever. That uses up no correction."""
        held = self.requirements.keys()  # What the user has struck since is not held against it.
        most = max((len(shown_ids(earlier.requirements) & held) for earlier in self.verdicts), default=0)
        return self.objections > 0 and len(shown_ids(verdict.requirements) & held) > most

    @property
    def tag(self) -> Tag:
        return self.ending.verdict.tag if self.ending else "unverified"

    @property
    def outcome(self) -> Outcome:
        return self.ending.outcome if self.ending else "paused"

    @property
    def activity(self) -> Activity:
        if self.ending:
            return "ended"
        if self.unjudged:
            return "checking"
        if self.awaited or self.contracting_now:
            return "waiting"
        return "running" if self.running else "thinking"

    @property
    def spends_on(self) -> SpentOn:
        """What a model call is for, if one is under way. An open tool call is then its report."""
        if self.contracting_now or (self.awaits_contract and self.calls and not self.unjudged):
            return "contract"
        return "audits" if self.unjudged else "work"

    def consultation(self, for_contract: bool) -> Consultation:
        return self.contracting if for_contract else self.auditing

    def tell(self, text: str) -> None:
        """Answer its next tool call or, with none open, speak as the user."""
        if self.calls:
            self.messages.append({"role": "tool", "tool_call_id": self.calls.pop(0).id, "content": text})
        else:
            self.messages.append({"role": "user", "content": text})
        if not self.calls:
            self.reply = None

    def answer_report(self, text: str) -> None:
        self.tell(text)
        while self.calls:
            self.tell("Not run: it came after a report.")

    def start_afresh(self) -> None:
        self.objections, self.turns, self.warned_at, self.reminded_after = 0, [], None, None
        self.reminded_on, self.given_up = None, ()
