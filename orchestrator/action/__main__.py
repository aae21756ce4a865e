"""The step of action.yml that checks the pull request. It succeeds only if that is verified."""

import sys
import traceback

from ...agents.quoting import one_line
from ...sandboxes.refusal import Refusal
from ...verifiers.github import GitHub
from ...verifiers.records.verdicts import Tag
from ..ledger.masking import public_scrubber
from ..views.pull_request import pull_request_body
from ..views.result import result_of
from ..views.summaries.markdown import as_safe_line
from ..views.tracing.in_toto import judged_commit
from .annotations import annotations_of
from .checking import run_check, write_files
from .comment import put_comment
from .event import Event, is_outdated, require_a_writer
from .workflow import Annotation, add_to_summary, annotate, log, set_outputs

MOVED_ON = "the pull request has newer commits, which get a check of their own"


def main() -> Tag:
    try:
        event = Event.of_this_job()
    except Refusal as refusal:
        add_to_summary(_not_checked(str(refusal)))
        return "unverified"
    github = event.github()
    tag: Tag = "unverified"
    try:
        tag, markdown = _check(event, github)
    except Refusal as refusal:
        markdown = _not_checked(str(refusal))
    except Exception:
        # An earlier "verified" must not stay up, and a traceback can quote a stranger.
        log(traceback.format_exc())
        markdown = _not_checked("Countersign itself failed; see the job's log")
    add_to_summary(markdown)
    if not is_outdated(event, github):
        _comment(event, github, markdown)
    return tag


def _check(event: Event, github: GitHub) -> tuple[Tag, str]:
    require_a_writer(event, github)
    if is_outdated(event, github):
        raise Refusal(MOVED_ON)
    run = run_check(event.pull_url)
    recording = run.read_intact()
    state = recording.state
    # GitHub puts this job's result on the event's commit, so a verdict on another must not count.
    if judged_commit(state) != event.head:
        raise Refusal(MOVED_ON if judged_commit(state) else "the check ended before it had a verdict")
    set_outputs({"run": run.id, "commit": event.head, "folder": str(write_files(run, recording))})
    if verdict := state.root and state.root.verdict:
        for annotation in annotations_of(verdict, run.repository, public_scrubber(state)):
            annotate(annotation)
    return result_of(state).tag, pull_request_body(recording, link_issues=False)


def _not_checked(why: str) -> str:
    annotate(Annotation("error", "Not checked", why))
    return f"## ✗ UNVERIFIED: not checked\n\nCause: {as_safe_line(one_line(why, 1000))}.\n"


def _comment(event: Event, github: GitHub, markdown: str) -> None:
    about = f"This is about commit {event.head}. See [the job and its files]({event.workflow_url})."
    answer = put_comment(github, event.number, f"{markdown}\n{about}\n")
    if answer.status not in (200, 201):
        remedy = "A comment needs `pull-requests: write`. The verdict is in the job's summary."
        annotate(Annotation("warning", "The comment was not updated", f"{answer.trouble}. {remedy}"))


if __name__ == "__main__":
    ending = main()
    set_outputs({"tag": ending})
    sys.exit(ending != "verified")
