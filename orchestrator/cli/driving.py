"""The commands that drive a run."""

import sys
from collections.abc import Mapping
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import typer

from ...sandboxes.git import Repository
from .. import api
from ..config.file import changes_from, chosen_settings, complete
from ..ledger.runs import StoredRun
from ..result import Result
from .common import print_json
from .flags import flag_of


def run(task: str | None, repo: Path, flags: Mapping[str, Any], *, as_json: bool, trust: bool) -> None:
    settings = complete(chosen_settings(Repository.open(repo).root, flags, flag_of, trusted=trust))
    with redirect_stdout(sys.stderr):
        result = api.run(task or "", settings, repo)
    _finish(result)


def resume(name: str | None, repo: Path, flags: Mapping[str, Any], *, as_json: bool) -> None:
    stored = StoredRun.find(Repository.open(repo), name)
    changes = changes_from(flags, dict(stored.read().state.settings), flag_of)
    with redirect_stdout(sys.stderr):
        result = api.resume(stored.id, repo, changes)
    _finish(result)


def _finish(result: Result) -> None:
    print_json(result.model_dump(mode="json"))
    raise typer.Exit(result.tag != "verified")
