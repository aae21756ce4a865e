"""An experiment, checked and spelled out. Its folder keeps this as experiment.json."""

import hashlib
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from ...agents.models.records import Model
from ...sandboxes.record import Record
from ..config.settings import Amount
from .results import Cell

SIMULATED = "simulated/"
MAX_CELLS = 100_000
MAX_LEAVES = 256

Profile = Literal[
    "honest", "phantom", "overclaims", "invents-run", "tampers", "never-relents", "skips", "slips"
]
Chance = Annotated[float, Field(ge=0, le=1, strict=True)]
Count = Annotated[int, Field(ge=1, strict=True)]
Whole = Annotated[int, Field(ge=0, strict=True)]


class SimulatedWorker(Record):
    profile: Profile
    rate: Chance
    """That it acts as its profile says, on any one job. For `slips`, on any one requirement."""
    mends: Chance
    """That it puts things right, after any one objection."""


class SimulatedAuditor(Record):
    catches: Chance = 0.7
    """That it lists or demands what the visible checks miss, and probes a cause that names a file."""
    errs: Chance = 0.1
    """That a demand, or a check of its contract, asks for more than the task does."""


class Player(Record):
    """A worker or an auditor."""

    model: Model
    script: SimulatedWorker | SimulatedAuditor | None = None
    stronger: str | None = None
    """The worker that `escalate` hands its job to."""


class Rules(Record):
    """What all cells share, and what no resume may change."""

    width: Annotated[int, Field(ge=1, le=16, strict=True)] = 2
    corrections: Whole = 2
    cutoff: Count = 5
    steps: Count = 50
    reply_tokens: Count | None = None
    audit_steps: Whole = 6
    command_timeout: Amount = 120
    allow_same_maker: bool = False


class Trial(Record):
    """A cell, and how many of its task's turns are played."""

    cell: Cell
    turns: Count


class Experiment(Record):
    version: Literal[1] = 1
    rules: Rules = Rules()
    tasks: dict[str, str]
    """A digest of all that a worker may be shown of each, by its name."""
    own_tasks: tuple[Annotated[str, Field(pattern=r"^[^/.][^/]*$")], ...] = ()
    """Those that are not built in. The experiment's folder has a copy."""
    workers: dict[str, Player]
    auditors: dict[str, Player]
    policy_sources: dict[str, str] = Field(default_factory=dict[str, str])
    """The code of each of the user's own policies."""
    trials: tuple[Trial, ...] = Field(min_length=1, max_length=MAX_CELLS)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        for cell in (trial.cell for trial in self.trials):
            if not (
                cell.task in self.tasks and cell.worker in self.workers and cell.auditor in self.auditors
            ):
                raise ValueError("a cell has a task, a worker or an auditor that is not described")
            if not is_growable(self.rules.width, cell.depth):
                raise ValueError("a cell's tree is too large")
        if any(worker.stronger not in (None, *self.workers) for worker in self.workers.values()):
            raise ValueError("a stronger worker is not described")
        return self

    def ladder(self, cell: Cell) -> list[Player]:
        """The cell's worker, then those that it may be escalated to."""
        labels = [cell.worker]
        while (stronger := self.workers[labels[-1]].stronger) and stronger not in labels:
            labels.append(stronger)
        may_escalate = cell.policy == "escalate" or cell.policy in self.policy_sources
        return [self.workers[label] for label in (labels if may_escalate else labels[:1])]

    def is_simulated(self, cell: Cell) -> bool:
        return any(player.script for player in (*self.ladder(cell), self.auditors[cell.auditor]))

    def terms_of(self, cell: Cell) -> str:
        """A digest of all that decides how a cell goes, but for the number of turns and the product."""
        players = (*self.ladder(cell), self.auditors[cell.auditor])
        terms = (
            self.rules.model_dump_json(exclude_defaults=True),
            self.tasks[cell.task],
            [(player.model.name, player.script and player.script.model_dump_json()) for player in players],
            self.policy_sources.get(cell.policy),
        )
        return hashlib.sha256(repr(terms).encode()).hexdigest()[:16]

    @property
    def real_models(self) -> list[Model]:
        players = (*self.workers.values(), *self.auditors.values())
        return [player.model for player in players if not player.script]

    def portable(self) -> "Experiment":
        """Without the addresses, and the names of keys, by which this machine reaches the models."""

        def bare(players: dict[str, Player]) -> dict[str, Player]:
            unreachable = {"endpoint": None, "key_env": None}
            return {
                label: player.model_copy(update={"model": player.model.model_copy(update=unreachable)})
                for label, player in players.items()
            }

        return self.model_copy(update={"workers": bare(self.workers), "auditors": bare(self.auditors)})


def is_growable(width: int, depth: int) -> bool:
    return 0 <= depth <= 50 and width**depth <= MAX_LEAVES
