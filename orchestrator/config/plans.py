"""A task with a contract that is already written."""

from dataclasses import dataclass

from ...verifiers.requirements import Contract


@dataclass(frozen=True)
class Plan:
    """A run that starts from one tries its checks on the base again, and pays for no contract."""

    task: str
    contract: Contract
