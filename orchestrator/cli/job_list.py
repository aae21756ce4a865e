"""`countersign run --jobs`: one job after another, under one budget."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from rich.text import Text

from ...agents.models.records import Usage
from ...verifiers.task.outline import gist
from ..config.jobs import Job, within_budget
from ..config.settings import Settings
from ..ledger.masking import scrubber, scrubber_before_a_run
from ..ledger.state import RunState
from ..views.live import Progress
from ..views.terminal import QUIET, columns, cost_text, line_of, print_lines, tag_text, tokens_text
from .common import REFUSED, UNVERIFIED, VERIFIED, complain, explain, print_json
from .driving import showing, start
from .screen import Screen, result_json, shown_in_brief


@dataclass(frozen=True)
class Ending:
    """What is kept of a job, so that a long list does not hold every run's state."""

    summary: dict[str, Any]
    spent: tuple[Usage, ...] = ()
    stopped: bool = False


def run_list(jobs: Sequence[Job], whole: Settings, screen: Screen, *, review: bool) -> int:
    endings: list[Ending] = []
    spent: list[Usage] = []
    for number, job in enumerate(jobs, 1):
        if endings and endings[-1].stopped:
            endings.append(_without_a_run(job, "not_started", "the list was stopped", stopped=True))
        elif affordable := within_budget(job, whole, spent):
            print_lines(screen.console, [Text(), Text(f"Job {number} of {len(jobs)}", "bold")])
            endings.append(_attempt(affordable, spent, screen, review))
            spent += endings[-1].spent
        else:
            endings.append(_without_a_run(job, "not_started", "the list's budget was spent"))
    summaries = [ending.summary for ending in endings]
    if screen.as_json:
        print_json({"runs": summaries})
    else:
        print_lines(screen.console, _table(summaries, sum(spent, Usage()), screen.console.width))
    if all(summary["outcome"] == "refused" for summary in summaries):
        return REFUSED
    return VERIFIED if all(summary["tag"] == "verified" for summary in summaries) else UNVERIFIED


def _attempt(job: Job, spent: Sequence[Usage], screen: Screen, review: bool) -> Ending:
    progress = Progress(screen.console, scrubber_before_a_run(job.settings))
    try:
        with showing(progress, review=review) as hooks:
            start(job, screen.repository.root, progress, replace(hooks, spent_before=spent))
    except KeyboardInterrupt:
        problem, outcome = "the list was stopped", "not_started"
    except Exception as error:
        problem, status = explain(error) or (f"{type(error).__name__}: {error}", UNVERIFIED)
        problem, outcome = progress.scrub(problem), "refused" if status == REFUSED else "failed"
        complain(problem)
    else:
        problem, outcome = None, "failed"
    stopped = outcome == "not_started"
    if not (state := progress.state) or not state.root:
        return _without_a_run(job, outcome, problem, stopped=stopped)
    if not screen.as_json:
        screen.show(state)
    return _with_a_run(state, problem, stopped)


def _with_a_run(state: RunState, problem: str | None, stopped: bool) -> Ending:
    summary = result_json(state) | {"task": scrubber(state)(state.started.task), "error": problem}
    return Ending(
        summary, (state.priced, state.unpriced), stopped or bool(state.ended and state.ended.stopped)
    )


def _without_a_run(job: Job, outcome: str, problem: str | None, *, stopped: bool = False) -> Ending:
    task = scrubber_before_a_run(job.settings)(job.task)
    summary = {"run": None, "tag": "unverified", "outcome": outcome, "branch": None, "commit": None}
    return Ending(
        summary | {"requirements": [], "agents": [], "task": task, "error": problem}, stopped=stopped
    )


def _table(summaries: Sequence[dict[str, Any]], spent: Usage, width: int) -> list[Text]:
    rows = [
        (
            line_of(gist(job["task"]), str),
            tag_text(job["tag"]),
            ", ".join(filter(None, (job["outcome"].replace("_", " "), shown_in_brief(job)))),
            job["branch"] or "",
        )
        for job in summaries
    ]
    lines = [Text()]
    for line, job in zip(columns(rows, width, elastic=0), summaries, strict=True):
        lines += [line, Text(f"  {line_of(job['error'], str)}", QUIET)] if job["error"] else [line]
    verified = sum(job["tag"] == "verified" for job in summaries)
    figures = f" · {tokens_text(spent.tokens)} tokens · {cost_text(spent.cost)}"
    return [*lines, Text.assemble((f"{verified} of {len(summaries)} verified", "bold"), (figures, QUIET))]
