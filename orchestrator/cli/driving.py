"""Drive one run: a new one, or one that is resumed or answered."""

import re
import sys
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import typer

from ...sandboxes.git import Repository
from ...sandboxes.protocol import SandboxError
from ...sandboxes.refusal import Refusal
from .. import api
from ..config.discovery import discover
from ..config.jobs import Job
from ..config.settings import Settings
from ..config.toml_file import changes_from
from ..ledger.masking import scrubber_before_a_run
from ..ledger.runs import StoredRun
from ..views.answers import what_became_of_it
from ..views.live import Progress
from ..views.result import Result
from .common import print_json
from .flags import flag_of
from .reviewing import Reviewer, require_a_terminal
from .screen import Screen, result_json, signals_as_interrupts

AN_ID = re.compile(r"[qQ]\d+,?")
SHORTEST_NAME = 4


def drive(
    screen: Screen, settings: Settings, call: Callable[[Progress, api.RunHooks], Result], **options: bool
) -> NoReturn:
    progress = Progress(screen.console, scrubber_before_a_run(settings))
    with showing(progress, **options) as hooks:
        result = call(progress, hooks)
    run = StoredRun(screen.repository, result.run)
    state = progress.state or run.read().state
    if not result.live:
        screen.finish(state)
    screen.say(what_became_of_it(state, is_going=run.is_live()))
    if screen.as_json:
        print_json(result_json(state) | {"live": True})
    raise typer.Exit


def start(job: Job, repo: Path, progress: Progress, hooks: api.RunHooks) -> Result:
    settings = discover(job.settings, Repository.open(repo), progress.mention)
    return api.run(job.task, settings, repo, hooks=hooks)


def resume(name: str | None, repo: Path, flags: Mapping[str, Any], *, as_json: bool, review: bool) -> None:
    if review:
        require_a_terminal()
    _take_up(StoredRun.find(Repository.open(repo), name), api.resume, flags, as_json, review)


def answer(
    words: Sequence[str],
    strike: Sequence[str],
    add: Sequence[str],
    agent: str | None,
    repo: Path,
    flags: Mapping[str, Any],
    *,
    as_json: bool,
) -> None:
    repository = Repository.open(repo)
    *names, text = words or [""]
    if (strike or add) and not names and _names_a_run(text, repository):
        names, text = [text], ""
    if strike and (stray := next((word for word in words if AN_ID.fullmatch(word)), None)):
        raise Refusal(f"{stray} has no flag before it; to strike several, write --strike {strike[0]},{stray}")
    if len(names) > 1:
        raise Refusal('the answer is in several pieces; put it in quotes: countersign answer RUN "text"')
    if not names and text in (name for run in StoredRun.all(repository) for name in (run.id, run.branch)):
        raise Refusal(f'the answer is missing; give it in quotes: countersign answer {text} "text"')
    run = StoredRun.find(repository, names[0] if names else None)
    _take_up(run, partial(api.answer, text, agent=agent, strike=strike, add=add), flags, as_json)


def _names_a_run(word: str, repository: Repository) -> bool:
    try:
        return len(word) >= SHORTEST_NAME and bool(StoredRun.find(repository, word))
    except Refusal:
        return False


def _take_up(
    run: StoredRun, call: Callable[..., Result], flags: Mapping[str, Any], as_json: bool, review: bool = False
) -> None:
    settings = run.read().state.settings
    changes, screen = changes_from(flags, dict(settings), flag_of), Screen(run.repository, as_json=as_json)
    drive(
        screen,
        settings,
        lambda _, hooks: call(run.id, run.repository.root, changes, hooks=hooks),
        review=review,
    )


@contextmanager
def showing(progress: Progress, *, review: bool = False, scripted: bool = False) -> Generator[api.RunHooks]:
    """Whatever a library prints meanwhile stays off standard output."""
    reviewer = Reviewer(progress) if review else None
    with signals_as_interrupts(), redirect_stdout(sys.stderr), progress:
        try:
            yield api.RunHooks(say=progress.say, watch=progress.watch, review=reviewer, scripted=scripted)
        except (Refusal, SandboxError) as error:
            error.args = (progress.scrub(str(error)),)
            raise
