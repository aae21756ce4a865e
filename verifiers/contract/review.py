"""What a person may change in the contract, before the work starts."""

from collections.abc import Callable
from dataclasses import dataclass

from ..case import FreshRunner, run_once
from ..records.requirements import Contract, Requirement
from .draft import checked_by


@dataclass(frozen=True)
class Strike:
    ids: frozenset[str]


@dataclass(frozen=True)
class Add:
    text: str
    command: str = ""
    """With none, the auditor gives one at the audit."""


Review = Callable[[Contract], Strike | Add | None]
"""Is shown the contract again after each change, until it has none."""


def amended(contract: Contract, change: Strike | Add, task: str, base: str, runner: FreshRunner) -> Contract:
    """A check of the user's that passes on the base is taken for a guard."""
    if isinstance(change, Strike):
        return contract.without(change.ids, "struck")
    bare = Requirement(id=contract.next_id, text=change.text, author="user", base=base)
    if not change.command:
        return contract.adding(bare.model_copy(update={"flaw": "left_out"}))
    run = run_once(runner, base, change.command, "requirement")
    return contract.adding(checked_by(bare, run, f"{task}\n{change.text}", guard=run.exit_code == 0))
