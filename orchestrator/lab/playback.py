"""Give a real model's recorded replies again."""

import re

from ...agents.models.records import CallPurpose, Message, ModelFailure, Reply
from .outline import LiveJob
from .recording import Recording, Said, Take

NEVER_RECORDED = "No reply was recorded for this point."
RECEIPT = re.compile(r"(?:\b|(?<=\\n))r\d+\b")


class Playback:
    """A reply is found by its place: attempt, seat, turn, report and step. What it answers plays no part."""

    def __init__(self, recording: Recording) -> None:
        self._takes = {(job.attempt, job.seat, job.turn): job.takes for job in recording.jobs}
        self._contracts = {job.turn: job.contract for job in recording.jobs if job.contract}
        self.unrecorded = 0

    def contract_reply(self, job: LiveJob, model: str) -> Reply:
        if unplayed := self._contracts.get(job.turn, ())[len(job.contract) :]:
            return _reply(unplayed[0], model, {})
        self.unrecorded += 1
        raise ModelFailure(NEVER_RECORDED)

    def reply(self, job: LiveJob, model: str, purpose: CallPurpose) -> Reply:
        audit = purpose != "work"
        takes = self._takes.get((job.attempt, job.seat, job.turn), ())[: len(job.takes)]
        take = takes[-1] if len(takes) == len(job.takes) else None
        kept = (take.auditor if audit else take.worker) if take else ()
        step = len(job.takes[-1].auditor if audit else job.takes[-1].worker)
        if step >= len(kept):
            failure = _failure(take, audit) if take else None
            # An auditor that is shown how its checks ran need not reply: its recorded answer stands.
            self.unrecorded += failure is None and purpose != "second_look"
            raise ModelFailure(failure or NEVER_RECORDED)
        then = (name for each in takes for name in each.receipts)
        renamed = dict(zip(then, (receipt.id for receipt in job.receipts), strict=False))
        return _reply(kept[step], model, renamed)


def said_in(reply: Reply) -> Said:
    calls = tuple((call.name, call.arguments) for call in reply.calls)
    return Said(text=reply.text, calls=calls, finish_reason=reply.finish_reason, usage=reply.usage)


def _failure(take: Take, audit: bool) -> str | None:
    if audit:
        return "The audit failed when it was recorded." if take.faulted else None
    return take.failure


def _reply(said: Said, model: str, renamed: dict[str, str]) -> Reply:
    message = _message(said, renamed)
    return Reply(model=model, message=message, finish_reason=said.finish_reason, usage=said.usage)


def _message(said: Said, renamed: dict[str, str]) -> Message:
    """A boundary that makes more runs, or fewer, shifts the ids of the receipts that a report cites."""

    def cited(text: str) -> str:
        return RECEIPT.sub(lambda found: renamed.get(found[0], found[0]), text)

    calls = [
        {
            "id": f"call_{number}",
            "type": "function",
            "function": {"name": name, "arguments": arguments if name == "bash" else cited(arguments)},
        }
        for number, (name, arguments) in enumerate(said.calls, 1)
    ]
    return {"role": "assistant", "content": cited(said.text)} | ({"tool_calls": calls} if calls else {})
