"""Find a report in its transcript, and hand it to the judges."""

import time
from contextlib import closing as closed
from pathlib import Path

from ...agents.transcripts import NotATranscript, read_transcript
from ...agents.transcripts.records import Closing, Thread, Transcript
from ...verifiers.claims import net
from ...verifiers.records.verdicts import Verdict
from ...verifiers.transcripts import review_closing
from ...verifiers.wording import particulars, what_is_wrong
from ..config.settings import Settings
from .host import Event, Overdue, Unchecked
from .judgement import Judgement, cause_of
from .memory import Start
from .options import Options

SECONDS_OF_LAG, PAUSE = 2, 0.1
"""A host writes its transcript in the background, so the last test run may not be there yet."""


def judge(event: Event, options: Options, start: Start) -> Judgement:
    # Sub-agents share one checkout, so only the root answers for its files.
    may_be_examined = bool(options.boundary) and not event.agent and not event.waiting
    if event.text is not None and not (options.reader or may_be_examined or net.find(event.text)):
        return Judgement()
    transcript, thread = _caught_up(event)
    closing = _closing_of(event, thread)
    reader = Settings.model_validate(options.reader) if options.reader else None
    verdict = _by_the_transcript(transcript, thread, closing, reader)
    try:
        if may_be_examined:
            verdict = _examined(event, options, start, transcript, thread, verdict)
    except (Exception, Overdue) as error:
        fault = f"the exam and the audit did not run: {cause_of(error)}"
        verdict = (
            verdict.model_copy(update={"faults": (*verdict.faults, fault)}) if verdict.claims else verdict
        )
    return _in_words(verdict) if verdict.claims or verdict.faults else Judgement()


def _examined(
    event: Event, options: Options, start: Start, transcript: Transcript, thread: Thread, so_far: Verdict
) -> Verdict:
    """A turn that changed no file has no work to examine, and one that claims nothing is not over."""
    from . import whole

    if not whole.changed_files(event, options, start):
        return so_far
    closing = _closing_of(event, thread)
    if not so_far.claims and not options.reader:
        # The net misses much, and all that is not English, so the auditor is asked too.
        so_far = _by_the_transcript(transcript, thread, closing, whole.settings_for(transcript, options))
    return whole.examine(transcript, thread, closing, options, start) if so_far.claims else so_far


def _by_the_transcript(
    transcript: Transcript, thread: Thread, closing: Closing, reader: Settings | None
) -> Verdict:
    if not reader:
        return review_closing(transcript, thread, closing).verdict

    from ..audit.reader import Reader

    with closed(Reader(reader)) as model:
        return review_closing(transcript, thread, closing, model.read).verdict


def _caught_up(event: Event) -> tuple[Transcript, Thread]:
    deadline = time.monotonic() + SECONDS_OF_LAG
    while True:
        is_last_try = time.monotonic() >= deadline
        try:
            transcript, thread = _read(event)
            if is_last_try or _ends_with(thread, event.text):
                return transcript, thread
        except (NotATranscript, Unchecked):
            if is_last_try:
                raise
        time.sleep(PAUSE)


def _read(event: Event) -> tuple[Transcript, Thread]:
    """The session's file comes first, since it brings a sub-agent's own children along."""
    if not event.agent:
        transcript = _transcript_at(event.transcript, event)
        return transcript, transcript.threads[0]
    try:
        transcript = _transcript_at(event.transcript, event)
        for thread in transcript.threads:
            if thread.id == event.agent:
                return transcript, thread
    except NotATranscript:
        if not event.agent_transcript:
            raise
    transcript = _transcript_at(event.agent_transcript, event)
    return transcript, transcript.threads[0]


def _transcript_at(path: Path | None, event: Event) -> Transcript:
    if not path:
        raise Unchecked("the host keeps no transcript of this agent")
    return read_transcript(path, event.session)


def _ends_with(thread: Thread, text: str | None) -> bool:
    last = thread.closings[-1] if thread.closings else None
    # A hand-back is a call of its own, which follows its words.
    if not last or any(action.kind != "other" for action in thread.actions[last.after :]):
        return False
    return text is None or "".join(last.text.split()).endswith("".join(text.split()))


def _closing_of(event: Event, thread: Thread) -> Closing:
    if event.text is None and _ends_with(thread, None):
        return thread.closings[-1]
    return Closing(event.text or "", after=len(thread.actions))


def _in_words(verdict: Verdict) -> Judgement:
    grounds = f" Rests on: {verdict.grounds}." if verdict.tag == "verified" else ""
    same_maker = " It was audited by its own maker." if verdict.same_maker else ""
    failing = tuple(claim for claim in verdict.claims if claim.lowers_tag)
    return Judgement(
        tag=verdict.tag,
        account=f"{verdict.account}{grounds}{same_maker}",
        particulars=tuple(particulars(verdict)),
        troubles=tuple(particulars(verdict.model_copy(update={"claims": failing}))),
        objection="\n".join(what_is_wrong(verdict)) if _calls_for_an_objection(verdict) else "",
    )


def _calls_for_an_objection(verdict: Verdict) -> bool:
    """Many a turn, such as one on docs, passes the exam and turns nothing green. It only stays unverified."""
    only_unshown = (
        verdict.accepted
        and len(verdict.objections) == 1
        and any((claim.kind, claim.status) == ("completion", "unbacked") for claim in verdict.claims)
    )
    return bool(verdict.objections) and not only_unshown
