"""A run's events, sorted into jobs and takes. The players find their place in it, and it is what is kept."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from ...agents.briefs import Report
from ...agents.models.records import Reply, Usage
from ...sandboxes.receipts import Receipt
from ...verifiers.records.requirements import Contract, Requirement
from ..ledger import events
from .tree import Seat

GOES_ON = ("object", "escalate")


@dataclass
class LiveTake:
    worker: list[Reply] = field(default_factory=list[Reply])
    auditor: list[Reply] = field(default_factory=list[Reply])
    receipts: list[Receipt] = field(default_factory=list[Receipt])
    reported: events.Reported | None = None
    judged: events.Judged | None = None


@dataclass
class LiveJob:
    agent: str
    seat: Seat
    turn: int
    start: str
    tree: str
    """Its files as they are now."""
    attempt: int = 0
    """Which root it works under, where the run has several."""
    requirements: tuple[Requirement, ...] = ()
    """Those of earlier turns, as they stood when it began."""
    contract: list[Reply] = field(default_factory=list[Reply])
    """The auditor's replies while it wrote this turn's requirements."""
    takes: list[LiveTake] = field(default_factory=lambda: [LiveTake()])
    children: list["LiveJob"] = field(default_factory=list["LiveJob"])

    @property
    def ending(self) -> events.Judged | None:
        return self.takes[-1].judged

    @property
    def report(self) -> Report | None:
        reported = self.takes[-1].reported
        return reported.report if reported else None

    @property
    def is_deadlocked(self) -> bool:
        """The lab cut it off. Code suspends other agents too, but not on a report of their own work."""
        ending, report = self.ending, self.report
        return bool(ending and ending.move == "suspend" and report and report.outcome in ("done", "stalled"))

    @property
    def receipts(self) -> list[Receipt]:
        return [receipt for take in self.takes for receipt in take.receipts]


class Outline:
    def __init__(self, entries: Iterable[events.Entry] = ()) -> None:
        self.jobs: list[LiveJob] = []
        self.ended: events.RunEnded | None = None
        self._latest: dict[str, LiveJob] = {}
        self._summaries, self.contract = Usage(), Contract()
        for entry in entries:
            self.add(entry.event)

    @property
    def turns(self) -> int:
        """Those that have begun."""
        return self.jobs[-1].turn + 1 if self.jobs else 0

    def job_of(self, agent: str) -> LiveJob:
        return self._latest[agent]

    @property
    def is_blocked(self) -> bool:
        """By a halt or a deadlock, after which no turn can follow."""
        return any(job.is_deadlocked or (job.ending and job.ending.move == "ask_user") for job in self.jobs)

    @property
    def pause(self) -> str | None:
        """Why the run waits for a resume, if no policy is the cause."""
        paused = (job.report for job in self.jobs if job.report and job.report.outcome == "paused")
        return None if self.is_blocked else next((report.summary for report in paused), None)

    def add(self, event: events.Event) -> None:
        match event:
            case events.AgentStarted(agent=agent, parent=parent, tree=tree):
                self._begin(self._first_job(agent, self._latest.get(parent or ""), tree))
            case events.Answered(agent=agent):
                last, earlier = self._latest[agent], self.contract.requirements
                self._begin(LiveJob(agent, (), self.turns, last.tree, last.tree, last.attempt, earlier))
            case events.ContractWritten():
                self.contract = event.contract
            case events.RunResumed():
                self._reopen(event.rejudge)
            case events.RunEnded():
                self.ended = None if event.stopped else event
            case events.Replied():
                self._hear(event)
            case events.Ran(receipt=receipt) if receipt.purpose == "work":
                job = self._latest[receipt.agent]
                self._open_take(job).receipts.append(receipt)
                job.tree = receipt.tree_after
            case events.Gathered():
                self._latest[event.agent].tree = event.handovers[-1].tree
            case events.Reported():
                self._open_take(self._latest[event.agent]).reported = event
            case events.Judged():
                self._judge(event)
            case _:
                pass

    def _first_job(self, agent: str, parent: LiveJob | None, tree: str) -> LiveJob:
        if not parent:
            return LiveJob(agent, (), 0, tree, tree, sum(not job.seat for job in self.jobs))
        seat = (*parent.seat, len(parent.children))
        parent.children.append(LiveJob(agent, seat, parent.turn, tree, tree, parent.attempt))
        return parent.children[-1]

    def _begin(self, job: LiveJob) -> None:
        self._latest[job.agent], self.ended = job, None
        self.jobs.append(job)

    def _reopen(self, rejudged: Collection[str]) -> None:
        """A resume takes suspended agents on, and what they hand in replaces what they had."""
        for job in self._latest.values():
            if job.agent in rejudged:
                job.takes[-1].auditor, job.takes[-1].judged = [], None
            elif job.is_deadlocked or (job.report and job.report.outcome == "paused"):
                self._open_take(job)

    def _hear(self, event: events.Replied) -> None:
        job, reply = self._latest[event.agent], event.reply
        if event.for_contract:
            job.contract.append(reply)
        elif event.role == "auditor":
            job.takes[-1].auditor.append(reply)
        elif event.role in ("summary", "unanswered"):
            self._summaries += reply.usage
        else:
            # A replay needs no summary, so the next reply carries its price.
            usage, self._summaries = reply.usage + self._summaries, Usage()
            self._open_take(job).worker.append(reply.model_copy(update={"usage": usage}))

    def _judge(self, event: events.Judged) -> None:
        job = self._latest[event.agent]
        job.takes[-1].judged = event
        self.contract = self.contract.with_repairs(event.verdict.requirements)
        if event.move in GOES_ON:
            job.takes.append(LiveTake())

    @staticmethod
    def _open_take(job: LiveJob) -> LiveTake:
        take = job.takes[-1]
        if take.judged:
            take.auditor, take.reported, take.judged = [], None, None
        return take
