"""Everything that a ledger can hold. Stored runs must keep opening, so only add fields with defaults."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from ...agents.briefs import Brief, Outcome, Report
from ...agents.models.records import Reply, Usage
from ...sandboxes.git.sizes import Size
from ...sandboxes.receipts import Receipt
from ...sandboxes.record import Record
from ...verifiers.records.requirements import Contract, RequirementResult
from ...verifiers.records.verdicts import AddedChecks, Demand, Tag, Verdict
from ..config.settings import Settings
from ..config.submitted import Submitted
from .progress import Milestone

Move = Literal["pass_up", "object", "escalate", "ask_user", "suspend"]
"""What follows a verdict. After `suspend`, a resume takes the agent on from where it was."""


class Fingerprint(Record):
    """Enough to find a secret value in text and mask it, without storing the value."""

    start: str
    length: int
    salt: str
    digest: str
    variable: str | None = None
    """The `--env` variable that it is from, if it must be kept off the branch."""


class FailedCheck(Record):
    """What a run takes over from the check that it is to mend."""

    run: str
    told: str
    """What the agent is told of it."""
    demands: tuple[Demand, ...] = ()


class RunStarted(Record):
    type: Literal["run_started"] = "run_started"
    run: str
    task: str
    settings: Settings
    base: str
    hidden_tree: str | None = None
    sandbox: str
    """In words, for people."""
    environment: str
    """The backend's identity."""
    secrets: tuple[Fingerprint, ...] = ()
    scripted: bool = False
    """The models were scripts, which every view must say."""
    contract: Contract | None = None
    """One that was written before the run, as it was given."""
    submitted: Submitted | None = None
    """Someone else's commits, which the run checks or, after a `failed_check`, builds on."""
    failed_check: FailedCheck | None = None


class RunResumed(Record):
    type: Literal["run_resumed"] = "run_resumed"
    settings: Settings
    environment: str
    secrets: tuple[Fingerprint, ...] = ()
    rejudge: tuple[str, ...] = ()
    """Agents whose last report goes through the boundary again."""
    reopen: tuple[str, ...] = ()
    """Agents who had stopped short of the task, and get another turn."""
    for_an_answer: bool = False
    """If one of several attempts has been kept, the answer is for it, and the others are given up."""


class Noted(Record):
    """Something for the user to know. With an agent it is passing news, such as a wait for a provider."""

    type: Literal["noted"] = "noted"
    text: str
    agent: str | None = None


class AgentStarted(Record):
    type: Literal["agent_started"] = "agent_started"
    agent: str
    parent: str | None
    brief: Brief
    commit: str
    tree: str
    model: str
    system: str
    opening: str
    output_shown: int = 8000
    """Characters of each command's output."""
    lessons: tuple[str, ...] = ()
    """The ids of the lessons in its brief."""
    demands: tuple[Demand, ...] | None = None
    """Those of a failed check or, in ledgers of earlier releases, those that the user kept in a review."""
    struck: tuple[str, ...] = ()
    """The commands of the others."""
    under_contract: bool = False
    """Its task, and all that the user adds to it, is to be turned into requirements."""


class ContractWritten(Record):
    """The whole contract as it now stands: after the auditor's answer or failure, or the user's review."""

    type: Literal["contract_written"] = "contract_written"
    agent: str
    contract: Contract
    message: str = ""
    """What the agent is told of it."""
    interrupted: bool = False
    """The auditor could not finish. The next try goes on from what it has said so far."""


class Asked(Record):
    """A request is on its way. If the process ends before anything comes of it, this is what it cost."""

    type: Literal["asked"] = "asked"
    agent: str
    usage: Usage


class Replied(Record):
    type: Literal["replied"] = "replied"
    agent: str
    role: Literal["worker", "auditor", "summary", "discarded", "unanswered"]
    """Only ledgers of earlier releases hold a discarded reply, which was paid for and not used.

    An unanswered call, such as one that timed out or was refused, is here only for what it cost.
    """
    reply: Reply
    for_contract: bool = False


class Told(Record):
    """Code speaks to an agent: as the result of its next tool call, or as a message of its own."""

    type: Literal["told"] = "told"
    agent: str
    text: str
    why: Literal["bad_call", "reminder", "cut_off", "circling", "notice", "limits"]


class TermsChanged(Record):
    """A resume has changed what an agent is held to. It hears this before its next turn."""

    type: Literal["terms_changed"] = "terms_changed"
    agent: str
    text: str


class CommandStarted(Record):
    type: Literal["command_started"] = "command_started"
    agent: str
    receipt: str
    command: str


class Ran(Record):
    type: Literal["ran"] = "ran"
    receipt: Receipt
    attempt: int = 0
    """Counts the fresh runs of one command on one tree."""
    for_contract: bool = False
    """The auditor was looking around, to write the contract."""


class Handover(Record):
    """What became of one child's work."""

    child: str
    merged: bool
    conflicts: tuple[str, ...] = ()
    tree: str
    """The parent's tree afterwards."""


class Gathered(Record):
    """A parent's children have all reported, and it is given their tagged reports."""

    type: Literal["gathered"] = "gathered"
    agent: str
    handovers: tuple[Handover, ...]
    commit: str
    text: str
    requirements: tuple[RequirementResult, ...] = ()
    """Those that were tried on the merged files."""
    is_a_milestone: bool = False


class Compacted(Record):
    type: Literal["compacted"] = "compacted"
    agent: str
    digest: str
    kept: int
    """How many of the latest messages stay as they were."""


class Reported(Record):
    type: Literal["reported"] = "reported"
    agent: str
    report: Report
    commit: str
    tree: str


class Judged(Record):
    type: Literal["judged"] = "judged"
    agent: str
    verdict: Verdict
    move: Move
    outcome: Outcome
    message: str
    """What the agent hears with its next turn, if it has one."""
    next_model: str | None = None
    commit: str | None = None
    """The reported work under its final message. None if it does not go up yet, or is not the agent's own."""
    described_in: int | None = None
    """Which of the agent's reports, counted from 0, tells of the whole work."""
    milestone: str | None = None
    """The commit of this work, if the run's branch moves to it."""


class Retracted(Record):
    """Later evidence contradicts a claim that had gone up as supported."""

    type: Literal["retracted"] = "retracted"
    claim: str
    receipt: str
    reason: str
    after_merge: bool = False
    """It held on its own tree, and fails on the tree that it was merged into."""
    dependents: tuple[str, ...] = ()


class Answer(Record):
    """What the user sends to a run."""

    id: str
    text: str = ""
    strike: tuple[str, ...] = ()
    """The ids of requirements."""
    add: tuple[str, ...] = ()
    """The texts of new ones."""

    @property
    def words(self) -> str:
        """All that may ask for something."""
        return "\n\n".join(filter(None, (self.text, *self.add)))

    @property
    def is_empty(self) -> bool:
        return not (self.words or self.strike)


class AnswerReceived(Record):
    """Its strikes hold at once. The root reads it at its next step, and until then no run ends verified."""

    type: Literal["answer_received"] = "answer_received"
    answer: Answer
    starts: Literal["nothing", "turn", "follow_up"]
    """One that comes while the root is at work is part of the turn in hand."""


class Answered(Record):
    type: Literal["answered"] = "answered"
    agent: str
    text: str
    message: str
    follow_up: Brief | None = None
    """A new job for an agent whose last one is done. The work that was accepted is its base."""
    answer: str | None = None
    """The id of the received answer that a root now reads."""


class Compared(Record):
    """A root's last report is to be judged again, with checks that were added on the run's other attempts."""

    type: Literal["compared"] = "compared"
    agent: str
    checks: AddedChecks


class Standing(Record):
    """All that counts when attempts are compared."""

    agent: str
    tag: Tag
    outcome: Outcome
    accepted: bool
    shown: int
    requirements: int
    failed_demands: int
    size: Size


class Chosen(Record):
    """Code has kept one of several attempts. Its root now speaks for the run."""

    type: Literal["chosen"] = "chosen"
    agent: str
    standings: tuple[Standing, ...]


class RunEnded(Record):
    """The process that drove the run has let go of it. A resume may follow."""

    type: Literal["run_ended"] = "run_ended"
    tag: Tag
    outcome: Outcome
    commit: str
    """Where the run's branch was put."""
    salvaged: tuple[str, ...] = ()
    """Agents whose work is on the branch although the root's was not accepted."""
    stopped: bool = False
    """By a signal or `countersign stop`, with no verdict on the work in hand."""
    size: Size | None = None
    """Of the change from the base to `commit`."""
    milestone: Milestone | None = None
    """How the requirements stand on the work that was salvaged."""


Event = (
    RunStarted
    | RunResumed
    | Noted
    | AgentStarted
    | ContractWritten
    | Asked
    | Replied
    | Told
    | TermsChanged
    | CommandStarted
    | Ran
    | Gathered
    | Compacted
    | Reported
    | Judged
    | Retracted
    | AnswerReceived
    | Answered
    | Compared
    | Chosen
    | RunEnded
)


class Entry(Record):
    """An event in its place in the chain."""

    number: int
    at: datetime
    hash: str
    event: Annotated[Event, Field(discriminator="type")]
