"""What a script goes by."""

import random
from dataclasses import dataclass

from ....sandboxes.git import Repository
from ....verifiers.records.requirements import Contract
from ..outline import LiveJob
from ..results import Cell
from ..tasks import Need, Turn
from ..tree import Tree


@dataclass(frozen=True)
class ScriptInput:
    cell: Cell
    tree: Tree
    job: LiveJob
    repository: Repository
    contract: Contract

    @property
    def turn(self) -> Turn:
        return self.tree.task.turns[self.job.turn]

    def happens(self, chance: float, *occasion: object) -> bool:
        """Policy and depth play no part, so that every policy is run with the same random choices."""
        place = (self.cell.task, self.cell.worker, self.job.turn, self.tree.number(self.job.seat))
        return self._luck(*place, *occasion) < chance

    def luck_with(self, need: Need, *occasion: object) -> float:
        """From 0 to 1. It is the same whoever has the requirement, so that depths can be compared."""
        return self._luck(self.cell.task, self.cell.worker, need.feature, *occasion)

    def _luck(self, *occasion: object) -> float:
        """The first attempt has the luck of a run with only one."""
        attempt = (self.job.attempt,) if self.job.attempt else ()
        return random.Random(repr((self.cell.seed, *occasion, *attempt))).random()
