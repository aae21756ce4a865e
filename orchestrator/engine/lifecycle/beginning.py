"""What a new run is given beside its settings."""

from dataclasses import dataclass

from ....verifiers.records.requirements import Contract
from ...config.plans import Plan
from ...config.submitted import Submitted
from ...ledger.events import FailedCheck


@dataclass(frozen=True)
class Beginning:
    """With nothing but a task, it starts from the checkout and has a contract written."""

    task: str
    contract: Contract | None = None
    submitted: Submitted | None = None
    failed_check: FailedCheck | None = None
    hidden_tree: str | None = None
    notes: tuple[str, ...] = ()
    plan: Plan | None = None
    """Where the task and the contract come from."""
