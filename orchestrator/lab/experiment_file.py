"""Read an experiment file. Nothing in it is run, and no model is reached, until all of it is checked."""

import difflib
import hashlib
import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Annotated, Any, cast

from pydantic import Field, StrictBool, ValidationError

from ...sandboxes.record import Record
from ...sandboxes.refusal import Refusal
from ..config.settings import MAX_ATTEMPTS, Text
from ..config.text_files import parse_toml, read_text
from ..config.values import VERSION, Fields, check_version, checked, known_keys, problem_in, seconds_in
from .edges import BUILT_IN
from .experiment import MAX_CELLS, MAX_LEAVES, Count, Experiment, Rules, Trial, Whole, is_growable
from .players import PlayerTable
from .results import Cell
from .tasks import Task, built_in, load_task

AXES = ("tasks", "workers", "auditors", "policies", "contracts", "attempts", "depths", "seeds")
OPTIONS = ("sandbox", "cluster", "image", "parallel", "max_tokens", "max_cost", "max_time")
"""Settings that change no result, so that a flag may replace them and a resume may change them."""


class _Grid(Record):
    tasks: tuple[Text, ...] = Field(min_length=1)
    workers: tuple[Any, ...] = Field(min_length=1)
    auditors: tuple[Any, ...] = Field(min_length=1)
    policies: tuple[Text, ...] = Field(default=("correct",), min_length=1)
    contracts: tuple[StrictBool, ...] = Field(default=(False,), min_length=1)
    attempts: tuple[Annotated[Count, Field(le=MAX_ATTEMPTS)], ...] = Field(default=(1,), min_length=1)
    depths: tuple[Whole, ...] = Field(default=(0,), min_length=1)
    seeds: tuple[Annotated[Whole, Field(lt=2**63)], ...] = Field(default=(0,), min_length=1)
    turns: Count | None = None


@dataclass(frozen=True)
class Reading:
    experiment: Experiment
    tasks: dict[str, Task]
    task_folders: dict[str, Path]
    """Of those that are not built in."""
    options: Fields


def read_experiment(path: Path) -> Reading:
    source = path.name
    keys = ("version", "grids", *_Grid.model_fields, *Rules.model_fields, *OPTIONS)
    fields = known_keys(parse_toml(read_text(path), source), keys, source)
    check_version(fields.pop("version", VERSION), source)
    options = checked(_among(fields, OPTIONS), lambda field: f"`{field}` in {source}")
    reader = _Reader(path.absolute().parent, _rules(_among(fields, Rules.model_fields), source))
    shared = _among(fields, _Grid.model_fields)
    for players in (reader.workers, reader.auditors):
        players.add(_listed(shared.get(players.role, [])), source)
    for table, where in _grids(fields.get("grids"), source):
        reader.add(_grid(shared | table, where), where)
    return Reading(reader.experiment(), reader.tasks, reader.task_folders, options)


def digest_of(task: Task) -> str:
    """The hidden suite is left out: changing it calls for a retally, not for a new run."""
    unseen = {"hidden", "features"}
    turns = [(*turn.model_dump(exclude=unseen, exclude_defaults=True).items(),) for turn in task.turns]
    return hashlib.sha256(repr((task.start, task.checks, task.may_edit, turns)).encode()).hexdigest()[:16]


class _Reader:
    def __init__(self, folder: Path, rules: Rules) -> None:
        self._folder, self._rules = folder, rules
        self.workers, self.auditors = PlayerTable("workers"), PlayerTable("auditors")
        self.tasks: dict[str, Task] = {}
        self.task_folders: dict[str, Path] = {}
        self._sources: dict[str, str] = {}
        self._turns: dict[Cell, int] = {}

    def add(self, grid: _Grid, where: str) -> None:
        if len(self._turns) + math.prod(len(getattr(grid, axis)) for axis in AXES) > MAX_CELLS:
            raise Refusal(f"{where} makes over {MAX_CELLS:,} cells; split the experiment")
        if not is_growable(self._rules.width, max(grid.depths)):
            raise Refusal(
                f"`depths` in {where} has {max(grid.depths)}, and a tree may have {MAX_LEAVES} leaves "
                "and 50 levels; lower it, or `width`"
            )
        points = product(
            grid.seeds,
            [self._task(name, where) for name in grid.tasks],
            self.workers.add(grid.workers, where),
            self.auditors.add(grid.auditors, where),
            [self._policy(name, where) for name in grid.policies],
            grid.contracts,
            grid.attempts,
            grid.depths,
        )
        for seed, task, worker, auditor, policy, contract, attempts, depth in points:
            if 0 < (listed := len(self.tasks[task].turns[0].needs)) < self._rules.width**depth:
                raise Refusal(
                    f"`depths` in {where} has {depth}, which leaves some workers none of the {listed} "
                    f"requirements of {task}; lower it, or `width`"
                )
            cell = Cell(
                task=task,
                worker=worker,
                auditor=auditor,
                policy=policy,
                depth=depth,
                seed=seed,
                contract=contract,
                attempts=attempts,
            )
            turns = len(self.tasks[task].turns[: grid.turns])
            self._turns[cell] = max(turns, self._turns.get(cell, 0))

    def experiment(self) -> Experiment:
        return Experiment(
            rules=self._rules,
            tasks={name: digest_of(task) for name, task in self.tasks.items()},
            own_tasks=tuple(self.task_folders),
            workers=self.workers.players,
            auditors=self.auditors.players,
            policy_sources=self._sources,
            trials=tuple(Trial(cell=cell, turns=turns) for cell, turns in self._turns.items()),
        )

    def _task(self, name: str, where: str) -> str:
        try:
            task = load_task(name, self._folder)
        except Refusal as problem:
            raise Refusal(f"`tasks` in {where}: {problem}") from problem
        if self.tasks.setdefault(task.name, task) != task:
            raise Refusal(f"`tasks` in {where} has two that are called {task.name}; rename a folder")
        if name not in built_in():
            self.task_folders[task.name] = self._folder / Path(name).expanduser()
        return task.name

    def _policy(self, name: str, where: str) -> str:
        file, _, function = name.rpartition(":")
        if file.endswith(".py") and function.isidentifier():
            name, source = f"{Path(file).name}:{function}", read_text(self._folder / file)
            if self._sources.setdefault(name, source) != source:
                raise Refusal(f"`policies` in {where} has two that are called {name}; rename a file")
            return name
        if name.lower() not in BUILT_IN:
            near = difflib.get_close_matches(name, list(BUILT_IN), n=1)
            cure = f"did you mean `{near[0]}`?" if near else f"give {', '.join(BUILT_IN)} or FILE.py:FUNCTION"
            raise Refusal(f"`policies` in {where} has the unknown policy {name!r}; {cure}")
        return name.lower()


def _among(fields: Fields, names: Any) -> Fields:
    return {name: value for name, value in fields.items() if name in names}


def _listed(value: Any) -> list[Any]:
    return cast(list[Any], value) if isinstance(value, list) else [value]


def _rules(fields: Fields, source: str) -> Rules:
    if "command_timeout" in fields:
        fields["command_timeout"] = seconds_in(fields["command_timeout"], f"`command_timeout` in {source}")
    try:
        rules = Rules.model_validate(fields)
    except ValidationError as error:
        raise Refusal(problem_in(error, lambda field: f"`{field}` in {source}")) from error
    if "cutoff" not in fields:
        return rules.model_copy(update={"cutoff": rules.corrections + 3})
    if rules.cutoff < rules.corrections:
        raise Refusal(f"`cutoff` in {source} is below `corrections`, so any policy would deadlock; raise it")
    return rules


def _grids(tables: Any, source: str) -> Iterator[tuple[Fields, str]]:
    if not tables:
        yield {}, source
    for number, table in enumerate(_listed(tables or []), 1):
        where = f"grid {number} of {source}"
        if not isinstance(table, dict):
            raise Refusal(f"{where} is no table; start each with [[grid]]")
        yield known_keys(cast(Fields, table), tuple(_Grid.model_fields), where), where


def _grid(fields: Fields, where: str) -> _Grid:
    if type(fields.get("seeds")) is int:
        raise Refusal(f"`seeds` in {where} could be one seed or a count; list them, like [0, 1, 2]")
    try:
        return _Grid.model_validate({key: _listed(v) if key in AXES else v for key, v in fields.items()})
    except ValidationError as error:
        raise Refusal(problem_in(error, lambda field: f"`{field}` in {where}")) from error
