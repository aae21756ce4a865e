"""Play one cell through the product's own API, or go on with it from wherever it was stopped."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

from ...agents.models.records import Stopped
from ...sandboxes.backends import Environment
from ...sandboxes.git import Repository
from ...sandboxes.git.process import Git
from .. import api
from ..config.settings import PolicyName, Settings
from ..engine.run import Edge
from ..ledger.events import Entry
from ..ledger.runs import StoredRun
from .allowance import Allowance
from .edges import TRUST
from .experiment import MAX_LEAVES, Experiment, Trial
from .outline import Outline
from .playback import Playback
from .recorder import recording_of
from .recording import Recording
from .responders import CellGateway, Responders
from .results import Cell
from .simulated.manager import MANAGER
from .tasks import Files, Task
from .tree import Tree
from .truth import Known

MOST_AGENTS = 200 * 51 * MAX_LEAVES
"""More than any tree has, over all its turns."""
NAMED: dict[str, PolicyName] = {name: name for name in get_args(PolicyName)}


class Unfinished(Exception):
    """The cell has no result, and the next `lab run` tries it again."""


@dataclass(frozen=True)
class GridContext:
    """What the cells of one grid share."""

    experiment: Experiment
    tasks: dict[str, Task]
    edges: dict[str, Edge]
    environment: Environment
    allowance: Allowance
    known: Known = field(default_factory=Known)

    def tree(self, cell: Cell) -> Tree:
        return Tree(self.tasks[cell.task], cell.depth, self.experiment.rules.width)


def play(context: GridContext, trial: Trial, folder: Path, playback: Playback | None = None) -> Recording:
    """Raises `Stopped` if the grid is stopped first."""
    cell, tree = trial.cell, context.tree(trial.cell)
    terms, note = context.experiment.terms_of(cell), folder / ".git" / "terms"
    stored = run_in(folder) if note.is_file() and note.read_text() == terms else None
    repository = stored.repository if stored else new_repository(folder, tree.files)
    note.write_text(terms)
    outline = Outline(_entries(stored))
    responders = Responders(context.experiment, cell, tree, repository, outline, context.allowance, playback)
    hooks = api.RunHooks(
        watch=lambda entry, _: outline.add(entry.event),
        scripted=bool(playback or cell.depth or context.experiment.is_simulated(cell)),
        edge=context.edges[cell.policy],
        gateway=lambda _, stop: CellGateway(responders, stop),
        check_models=lambda _: None,
        try_auditors=lambda _: None,
        follows_up=True,
        only_our_commands=context.environment.only_our_commands,
    )
    settings = settings_of(context.experiment, cell, tree, context.environment)
    while outline.turns <= trial.turns and not _is_over(outline, trial.turns):
        if context.allowance.stopped:
            raise Stopped
        if not outline.turns:
            api.run(tree.assignment((), 0), settings, folder, hooks=hooks)
        elif outline.ended and not outline.pause:
            api.answer(tree.assignment((), outline.turns), None, folder, _movable(settings), hooks=hooks)
        else:
            api.resume(None, folder, _movable(settings), hooks=hooks)
        if not playback and (failure := _failure_to_begin(outline, tree, cell.policy)):
            shutil.rmtree(folder)
            raise Unfinished(failure)
        if outline.pause or not outline.ended:
            raise Unfinished(outline.pause or "Its run was stopped.")
    return recording_of(_entries(run_in(folder)), trial.turns, responders)


def settings_of(experiment: Experiment, cell: Cell, tree: Tree, environment: Environment) -> Settings:
    ladder, rules = tuple(player.model for player in experiment.ladder(cell)), experiment.rules
    return Settings(
        models=(MANAGER,) if cell.depth else ladder,
        child_models=ladder if cell.depth else (),
        auditors=(experiment.auditors[cell.auditor].model,),
        allow_same_maker=experiment.rules.allow_same_maker,
        checks=tree.checks(),
        may_edit=tree.may_edit,
        no_contract=not cell.contract,
        no_experiments=True,
        attempts=cell.attempts,
        sandbox=environment.kind,
        cluster=environment.cluster,
        image=environment.image,
        command_timeout=rules.command_timeout,
        exam_timeout=rules.command_timeout,
        max_depth=cell.depth,
        max_agents=MOST_AGENTS,
        on_unverified=NAMED.get(cell.policy, "correct"),
        corrections=rules.corrections,
        audit_steps=rules.audit_steps,
    )


def run_in(folder: Path) -> StoredRun | None:
    """The cell's run, if it got as far as having an agent."""
    if not any(folder.glob(".git/countersign/runs/*/ledger.jsonl")):
        return None
    runs = StoredRun.all(Repository.open(folder))
    has_begun = (
        runs and b'"agent_started"' in (runs[-1].folder / "ledger.jsonl").read_bytes().rpartition(b"\n")[0]
    )
    return runs[-1] if has_begun else None


def new_repository(folder: Path, files: Files) -> Repository:
    """The user's own git settings, such as a line-ending rule, must not reach the trees."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    git = Git(folder, settings={"commit.gpgSign": "false", "core.autocrlf": "false"})
    git.run("init", "--quiet", "--template=", "--initial-branch=main", "--object-format=sha1")
    git.run("commit", "--quiet", "--allow-empty", "--message=Begin")
    repository = Repository.open(folder)
    commit = repository.commit(repository.edit(repository.empty_tree, files), (), "Set the task")
    git.run("reset", "--quiet", "--hard", commit)
    return repository


def _entries(stored: StoredRun | None) -> list[Entry]:
    if not stored:
        return []
    read = stored.read()
    if read.damage:
        raise read.damage
    return read.entries


def _is_over(outline: Outline, turns: int) -> bool:
    return bool(outline.ended and not outline.pause and (outline.turns == turns or outline.is_blocked))


def _movable(settings: Settings) -> dict[str, object]:
    """A server may have another address by the time of a resume."""
    fields = ("models", "child_models", "auditors", "sandbox", "cluster", "image")
    return {field: getattr(settings, field) for field in fields}


def _failure_to_begin(outline: Outline, tree: Tree, policy: str) -> str | None:
    """A model that never answered at all has shown nothing, so its cell is a crash and not a result."""
    takes = [take for job in outline.jobs if tree.is_leaf(job.seat) for take in job.takes]
    reports = [take.reported.report for take in takes if take.reported]
    if not any(take.worker for take in takes):
        return next((report.summary for report in reports if report.outcome == "failed"), None)
    if policy != TRUST and not any(take.auditor for take in takes):
        return next((fault for take in takes if take.judged for fault in take.judged.verdict.faults), None)
    return None
