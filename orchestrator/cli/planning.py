"""`countersign plan`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import typer
from rich.text import Text

from ...sandboxes.git import Repository
from .. import api
from ..config.discovery import discover
from ..config.settings import Settings
from ..config.toml_file import chosen_settings
from ..ledger.masking import scrubber_before_a_run
from ..views.live import Progress
from ..views.terminal import COMMAND, LABEL, cost_text, print_lines, tokens_text
from .common import UNVERIFIED, complain, print_json
from .driving import showing
from .flags import flag_of
from .screen import Screen
from .tasks import require_one, task_in

AGAIN = "what is written is kept, and the same command goes on from there"


def plan(
    task: str | None,
    task_file: Path | None,
    output: Path | None,
    repo: Path,
    flags: Mapping[str, Any],
    *,
    as_json: bool,
    trust: bool,
) -> None:
    require_one({"a task": task, "--task-file": task_file})
    words = task_in(task_file) if task_file else task or ""
    repository = Repository.open(repo)
    settings = Settings.model_validate(chosen_settings(repository.root, flags, flag_of, trusted=trust))
    screen = Screen(repository, as_json=as_json)
    progress = Progress(screen.console, scrubber_before_a_run(settings))
    try:
        with showing(progress) as hooks:
            path = api.plan(
                words, discover(settings, repository, progress.mention), repo, output, hooks=hooks
            )
    except (api.PlanUnfinished, KeyboardInterrupt) as error:
        complain(f"{progress.scrub(str(error)).rstrip('.') or 'interrupted'}; {AGAIN}")
        raise typer.Exit(UNVERIFIED) from error
    assert progress.state and progress.state.root and progress.state.root.contract
    usage, requirements = progress.state.usage, len(progress.state.root.contract.requirements)
    if as_json:
        print_json(
            {"plan": str(path), "requirements": requirements, "tokens": usage.tokens, "cost": usage.cost}
        )
        return
    shown = str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
    rows = {
        "Used": Text(f"{tokens_text(usage.tokens)} tokens · {cost_text(usage.cost)}"),
        "Edit": Text(shown),
        "Then": Text(screen.command("run", "--plan", shown), COMMAND),
    }
    print_lines(screen.console, [Text(), *(Text(label.ljust(LABEL)) + row for label, row in rows.items())])
