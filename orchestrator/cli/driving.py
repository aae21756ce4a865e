"""The commands that drive one run."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

from ...sandboxes.git import Repository
from ...sandboxes.record import Refusal
from .. import api
from ..config.discovery import with_a_check
from ..config.file import changes_from
from ..config.jobs import Job
from ..ledger.runs import StoredRun
from ..result import Result
from ..views.live import Progress
from .flags import flag_of
from .screen import Screen


def drive(screen: Screen, call: Callable[[api.Hooks], Result], **options: bool) -> NoReturn:
    progress = Progress(screen.console)
    with screen.driving(progress, **options) as hooks:
        result = call(hooks)
    screen.finish(progress.state or StoredRun(screen.repository, result.run).read().state)


def start(job: Job, repository: Repository, hooks: api.Hooks) -> Result:
    return api.run(job.task, with_a_check(job.settings, repository, hooks.say), repository.root, hooks=hooks)


def resume(name: str | None, repo: Path, flags: Mapping[str, Any], *, as_json: bool) -> None:
    run = StoredRun.find(Repository.open(repo), name)
    changes, screen = _changes(run, flags), Screen(run.repository, as_json=as_json)
    drive(screen, lambda hooks: api.resume(run.id, repo, changes, hooks=hooks))


def answer(
    words: Sequence[str], agent: str | None, repo: Path, flags: Mapping[str, Any], *, as_json: bool
) -> None:
    repository = Repository.open(repo)
    *names, text = words
    if len(names) > 1:
        raise Refusal('the answer is in several pieces; put it in quotes: countersign answer RUN "text"')
    if not names and text in (name for run in StoredRun.all(repository) for name in (run.id, run.branch)):
        raise Refusal(f'the answer is missing; give it in quotes: countersign answer {text} "text"')
    run = StoredRun.find(repository, names[0] if names else None)
    changes, screen = _changes(run, flags), Screen(repository, as_json=as_json)
    drive(screen, lambda hooks: api.answer(text, run.id, repo, changes, agent=agent, hooks=hooks))


def _changes(run: StoredRun, flags: Mapping[str, Any]) -> dict[str, Any]:
    return changes_from(flags, dict(run.read().state.settings), flag_of) if flags else {}
