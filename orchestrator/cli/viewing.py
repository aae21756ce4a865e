"""The commands that look at runs from outside: ls, show, watch and stop."""

import time
from pathlib import Path
from typing import Any

import typer
from rich.text import Text

from ...sandboxes.refusal import Refusal
from ...verifiers.task.outline import gist
from ..ledger.file import Damage, LedgerFile
from ..ledger.masking import scrubber
from ..ledger.runs import StoredRun
from ..ledger.state import RunState
from ..views.live import Progress
from ..views.terminal import QUIET, columns, cost_text, line_of, print_lines, tag_text
from .common import UNVERIFIED, complain, find_run, open_repository, print_json
from .leftovers import sweep_killed
from .screen import Screen, result_json, shown_in_brief

POLL_SECONDS = 0.1
STOP_SECONDS = 120


def ls(repo: Path, *, as_json: bool) -> None:
    repository = open_repository(repo)
    runs = [_summary(run) for run in StoredRun.all(repository)]
    screen = Screen(repository, as_json=as_json)
    if as_json:
        print_json({"runs": runs})
    elif not runs:
        screen.say("No runs yet. Start one with `countersign run`.")
    else:
        titles = [Text(title, QUIET) for title in ("RUN", "TAG", "STATE", "TASK", "SHOWN", "COST")]
        rows = [titles, *map(_row, runs)]
        if not any(run["requirements"] for run in runs):
            rows = [[*row[:-2], row[-1]] for row in rows]
        print_lines(screen.console, columns(rows, screen.console.width, elastic=3, right=1))
        for run in runs:
            if run["damage"]:
                complain(f"run {run['run']} is damaged: {run['damage']}")


def show(name: str | None, repo: Path, *, as_json: bool) -> None:
    run = find_run(repo, name)
    live, recording = run.is_live(), run.read()
    damage = str(recording.damage) if recording.damage else None
    Screen(run.repository, as_json=as_json).show(recording.state, live=live, whole=True, damage=damage)
    if recording.damage:
        raise _damaged(run, recording.damage)


def watch(name: str | None, repo: Path, *, as_json: bool) -> None:
    run = _going(repo, name)
    screen, ledger = Screen(run.repository, as_json=as_json), LedgerFile(run.folder)
    progress = Progress(screen.console)
    try:
        state = RunState.of(ledger.read())
        progress.catch_up(state)
        if run.is_live():
            progress.show_how_it_stands()
        with progress:
            going = True
            while going:
                going = run.is_live()  # Asked before reading, so that the last events are not missed.
                for entry in ledger.read():
                    state.apply(entry)
                    progress.watch(entry, state)
                time.sleep(POLL_SECONDS * going)
    except (Damage, ValueError):
        show(run.id, repo, as_json=as_json)
    else:
        screen.finish(state)


def stop(name: str | None, repo: Path, *, as_json: bool) -> None:
    run = _going(repo, name)
    screen = Screen(run.repository, as_json=as_json)
    if was_going := run.is_live():
        run.stop_request.touch()
        deadline = time.monotonic() + STOP_SECONDS
        while run.is_live():
            if time.monotonic() > deadline:
                complain(f"run {run.id} has not stopped after {STOP_SECONDS} s; press Ctrl-C where it runs")
                raise typer.Exit(UNVERIFIED)
            time.sleep(POLL_SECONDS)
        run.stop_request.unlink(missing_ok=True)
        sweep_killed(run.repository)
    if as_json:
        print_json({"run": run.id, "stopped": was_going})
    elif was_going:
        print(f"Run {run.id} has stopped. To go on: {screen.command('resume', run.id)}")
    else:
        print(f"Run {run.id} is not running.")


def _going(repo: Path, name: str | None) -> StoredRun:
    """Left unnamed, a run that is going comes before a later one that has ended."""
    run = find_run(repo, name)
    going = [other for other in StoredRun.all(run.repository) if not name and other.is_live()]
    return going[-1] if going else run


def _damaged(run: StoredRun, damage: Damage) -> typer.Exit:
    complain(f"run {run.id} is damaged: {damage}; what is shown is the run as it stood before that record")
    return typer.Exit(UNVERIFIED)


def _summary(run: StoredRun) -> dict[str, Any]:
    summary: dict[str, Any] = {"run": run.id, "branch": run.branch, "live": run.is_live()}
    try:
        recording = run.read()
    except Refusal as refusal:
        unknown = dict.fromkeys(("outcome", "task", "started", "tokens", "cost", "scripted"))
        return (
            summary
            | unknown
            | {"tag": "unverified", "requirements": [], "stopped": False, "damage": str(refusal)}
        )
    state, result = recording.state, result_json(recording.state)
    return (
        summary
        | {key: result[key] for key in ("tag", "outcome", "tokens", "cost", "scripted")}
        | {"task": scrubber(state)(state.started.task), "started": state.started_at.isoformat()}
        | {"requirements": [{key: item[key] for key in ("id", "status")} for item in result["requirements"]]}
        | {"stopped": bool(state.ended and state.ended.stopped)}
        | ({"tag": "unverified", "damage": str(recording.damage)} if recording.damage else {"damage": None})
    )


def _row(run: dict[str, Any]) -> tuple[Text | str, ...]:
    ending = "stopped" if run["stopped"] else str(run["outcome"]).replace("_", " ")
    state = "damaged" if run["damage"] else "running" if run["live"] else ending
    task = ("(scripted) " if run["scripted"] else "") + line_of(gist(run["task"] or ""), str)
    tag, shown = "" if run["live"] else tag_text(run["tag"]), shown_in_brief(run)
    return run["run"], tag, state, task, shown, cost_text(run["cost"])
