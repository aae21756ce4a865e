"""`countersign run`."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import typer

from ...sandboxes.git import Repository
from ...sandboxes.refusal import Refusal
from .. import api
from ..config.discovery import discover
from ..config.jobs import Job, read_jobs
from ..config.plans import Plan
from ..config.settings import Settings
from ..config.toml_file import OF_A_BRANCH, chosen_settings, complete
from ..views.live import Progress
from .checking import take_over
from .driving import drive, start
from .flags import flag_of
from .job_list import run_list
from .reviewing import require_a_terminal
from .screen import Screen
from .tasks import require_one, task_in


def run(
    task: str | None,
    task_file: Path | None,
    plan: Path | None,
    jobs: Path | None,
    checked: str | None,
    repo: Path,
    flags: Mapping[str, Any],
    *,
    as_json: bool,
    trust: bool,
    review: bool,
) -> None:
    require_one({"a task": task, "--task-file": task_file, "--plan": plan, "--jobs": jobs, "--from": checked})
    task = task_in(task_file) if task_file else task
    if review:
        require_a_terminal()
    if checked:
        take_over(checked, repo, flags, as_json=as_json, trust=trust, review=review)
    for field in flags.keys() & OF_A_BRANCH:
        raise Refusal(f"{flag_of(field)} is about someone else's branch; give it to `check`, or with --from")
    repository = Repository.open(repo)
    settings = complete(chosen_settings(repository.root, flags, flag_of, trusted=trust))
    if review and (settings.no_contract or settings.kind == "research"):
        raise Refusal("this job has no contract to review; leave --review-contract out")
    screen = Screen(repository, as_json=as_json)
    if jobs:
        listed = read_jobs(jobs, settings, flags.keys(), repository)
        raise typer.Exit(run_list(listed, settings, screen, review=review))
    if plan:
        drive(screen, settings, partial(_start_from, Plan.read(plan), settings, repository), review=review)
    drive(screen, settings, partial(start, Job(task or "", settings), repo), review=review)


def _start_from(
    plan: Plan, settings: Settings, repository: Repository, progress: Progress, hooks: api.RunHooks
) -> api.Result:
    return api.run(plan, discover(settings, repository, progress.mention), repository.root, hooks=hooks)
