"""When each agent worked, waited and was checked, in percent of the run. Time between resumes is left out."""

from dataclasses import dataclass, field
from typing import Literal

from ....verifiers.records.verdicts import Tag
from ...ledger import events
from ...ledger.runs import Recording

Phase = Literal["working", "waiting", "checking"]


@dataclass
class Lane:
    bars: list[tuple[Phase, float, float]] = field(default_factory=list[tuple[Phase, float, float]])
    """Each with its start and its width."""
    verdicts: list[tuple[Tag, float]] = field(default_factory=list[tuple[Tag, float]])
    phase: Phase | None = None
    since: float = 0

    def enter(self, phase: Phase | None, at: float) -> None:
        if phase != self.phase:
            if self.phase:
                self.bars.append((self.phase, round(self.since, 2), round(at - self.since, 2)))
            self.phase, self.since = phase, at


def timeline_of(recording: Recording) -> dict[str, Lane]:
    lanes = {agent: Lane() for agent in recording.state.agents}
    whole, at, before = recording.state.seconds or 1, 0.0, recording.state.started_at
    for entry in recording.entries:
        if not isinstance(entry.event, events.RunResumed):
            at += max(0, (entry.at - before).total_seconds()) * 100 / whole
        before = entry.at
        _follow(entry.event, lanes, at)
    for lane in lanes.values():
        lane.enter(None, at)
    return lanes


def _follow(event: events.Event, lanes: dict[str, Lane], at: float) -> None:
    match event:
        case events.AgentStarted():
            lanes[event.agent].enter("working", at)
            if event.parent:
                lanes[event.parent].enter("waiting", at)
        case events.Gathered() | events.Answered() | events.Replied(role="worker"):
            lanes[event.agent].enter("working", at)
        case events.Reported():
            lanes[event.agent].enter("checking", at)
        case events.RunResumed():
            for agent in event.rejudge:
                lanes[agent].enter("checking", at)
        case events.Judged():
            lanes[event.agent].enter("working" if event.move in ("object", "escalate") else None, at)
            lanes[event.agent].verdicts.append((event.verdict.tag, round(at, 2)))
        case _:
            pass
