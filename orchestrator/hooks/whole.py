"""The whole boundary for a turn of the root agent, with the settings that were installed."""

from dataclasses import replace
from pathlib import Path

from ...agents.transcripts.records import Closing, Thread, Transcript
from ...verifiers.records.verdicts import Verdict
from ..audit.whole import whole_boundary, workers_of
from ..config.settings import Settings
from ..ledger.masking import mask_within, scrubber_before_a_run
from .checkout import repository_of, snapshot
from .host import Event, Unchecked
from .judgement import cause_of
from .memory import Start
from .options import Options


def changed_files(event: Event, options: Options, start: Start) -> bool:
    if not (repository := repository_of(event, options)):
        raise Unchecked(f"they were chosen for {options.repo}, and the agent works in {event.folder}")
    if not start.base:
        raise Unchecked("the hook did not see this turn begin")
    return repository.tree_of(snapshot(event, options) or start.base) != repository.tree_of(start.base)


def settings_for(transcript: Transcript, options: Options) -> Settings:
    """The user may have changed model since installing, so the transcript's count beside those named."""
    chosen = options.boundary or {}
    named = {model["name"]: model for model in chosen.get("models", ())}
    workers = {name: name for name in workers_of(transcript)} | named
    if not workers:
        raise Unchecked("the transcript names no model, so install the hook again with --model")
    return Settings.model_validate(chosen | {"models": list(workers.values())})


def examine(
    transcript: Transcript, thread: Thread, closing: Closing, options: Options, start: Start
) -> Verdict:
    settings = settings_for(transcript, options)
    scrub = scrubber_before_a_run(settings)
    thread, repo = replace(thread, task=start.task or thread.task), Path(options.repo or "")
    try:
        review = whole_boundary(transcript, thread, closing, repo=repo, base=start.base, settings=settings)
    except Exception as error:
        raise Unchecked(cause_of(error, scrub)) from error
    return Verdict.model_validate(mask_within(review.verdict.model_dump(mode="json"), scrub))
