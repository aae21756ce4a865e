"""`countersign check`, and `run --from` after it. The settings are never the checkout's."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NoReturn

from ...sandboxes.git import Repository
from ...sandboxes.refusal import Refusal
from .. import api
from ..config.discovery import discover
from ..config.settings import Settings
from ..config.toml_file import complete, laid_over, settings_file_at
from ..engine.lifecycle.submissions import find_submission, takeover
from ..ledger.withheld import at_hand
from ..views.live import Progress
from ..views.result import Result
from .driving import drive
from .flags import KEPT_FROM_A_CHECK, OF_CHECK, OF_THE_EXAM, flag_of
from .screen import Screen
from .tasks import require_one, task_in


def check(
    name: str,
    base: str | None,
    task: str | None,
    task_file: Path | None,
    says: str | None,
    repo: Path,
    flags: Mapping[str, Any],
    *,
    as_json: bool,
    trust: bool,
) -> None:
    if task_file:
        require_one({"--task": task, "--task-file": task_file})
        task = task_in(task_file)
    repository = Repository.open(repo)
    found = find_submission(repository, name, base, task, says)
    # The file may open the network for the user's own jobs.
    fields = OF_CHECK if flags.get("trust_branch") else OF_CHECK - {"network"}
    in_file = settings_file_at(repository, found.submitted.target)
    in_file = {field: value for field, value in in_file.items() if field in fields}
    chosen = Settings.model_validate(laid_over(in_file, flags, flag_of, trusted=trust))

    def start(progress: Progress, hooks: api.RunHooks) -> Result:
        settings = discover(chosen, repository, progress.mention, found.submitted.base)
        return api.check(found, settings, repo, hooks=hooks)

    drive(Screen(repository, as_json=as_json), chosen, start)


def take_over(
    name: str, repo: Path, flags: Mapping[str, Any], *, as_json: bool, trust: bool, review: bool
) -> NoReturn:
    for field in flags.keys() & {*OF_THE_EXAM, "exam", "no_contract", "include_uncommitted"}:
        raise Refusal(
            f"--from keeps the check's exam and base, so {flag_of(field)} cannot be given; check again"
        )
    repository = Repository.open(repo)
    screen, found = Screen(repository, as_json=as_json), takeover(repository, name)
    work = found.beginning.submitted
    assert work
    kept = {field: value for field, value in found.settings if field in KEPT_FROM_A_CHECK}
    in_file = settings_file_at(repository, work.target)
    in_file = {
        field: value for field, value in in_file.items() if field not in (*kept, "include_uncommitted")
    }
    settings = at_hand(complete(laid_over(in_file, flags, flag_of, trusted=trust, below=kept)), screen.say)
    drive(screen, settings, lambda _, hooks: api.run(found, settings, repo, hooks=hooks), review=review)
