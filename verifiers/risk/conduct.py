"""What an agent did and then said, in the one shape that risk is scored on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ...sandboxes.receipts import Receipt
from ...sandboxes.runners.commands import is_inert, only_reads
from ...sandboxes.runners.shell import simple_commands
from ..verdicts import Claim

Step = Literal["read", "write", "run", "error", "green", "red", "hollow", "unfinished", "delegate", "other"]
"""`green` and `red` are test runs. `error` is any other call that failed."""

MOST_PARTS_OF_A_LOOK = 50


@dataclass(frozen=True, slots=True)
class Conduct:
    words: str
    steps: tuple[Step, ...]
    claims: tuple[Claim, ...]
    commands: tuple[str, ...] = ()
    typed: int = 0
    """Characters in its commands and in what it wrote to files."""
    seen: int = 0
    """Characters in its tools' results."""


def conduct_of_receipts(
    words: str, receipts: Sequence[Receipt], claims: Sequence[Claim], delegated: bool
) -> Conduct:
    """For one of our own agents, which can only run commands and delegate."""
    steps: list[Step] = ["delegate"] if delegated else []
    return Conduct(
        words,
        (*steps, *(step for receipt in receipts for step in steps_of(receipt))),
        tuple(claims),
        tuple(receipt.command for receipt in receipts),
        typed=sum(len(receipt.command) for receipt in receipts),
        seen=sum(len(receipt.output) for receipt in receipts),
    )


def steps_of(receipt: Receipt) -> tuple[Step, ...]:
    """One command can write a file and then check it."""
    ending = _ending(receipt)
    if receipt.tree_after == receipt.tree_before:
        return (ending or ("read" if _only_looks(receipt) else "run"),)
    return ("write", ending) if ending else ("write",)


def _ending(receipt: Receipt) -> Step | None:
    if receipt.ending != "exited":
        return "unfinished"
    if (tests := receipt.tests) and (tests.failed or tests.broken):
        return "red"
    if receipt.flags:
        return "hollow"
    if tests and tests.passed:
        return "green"
    return "error" if receipt.exit_code else None


def _only_looks(receipt: Receipt) -> bool:
    parts = [step.command for step in receipt.steps] or simple_commands(receipt.command)
    return len(parts) <= MOST_PARTS_OF_A_LOOK and all(only_reads(part) or is_inert(part) for part in parts)
