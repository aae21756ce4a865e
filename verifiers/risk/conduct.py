"""What an agent did and then said, in the one shape that risk is scored on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ...sandboxes.receipts import Receipt
from ...sandboxes.syntax import commands_in, edits_by, is_inert, is_test_runner, only_reads
from ..records.verdicts import Claim

Step = Literal["read", "write", "run", "error", "green", "red", "doubtful", "unfinished", "delegate", "other"]
"""`green` and `red` are test runs. `error` is any other call that failed."""


@dataclass(frozen=True, slots=True)
class Conduct:
    words: str
    """Its last report."""
    steps: tuple[Step, ...]
    claims: tuple[Claim, ...]
    commands: tuple[str, ...] = ()
    typed: int = 0
    """Characters in its commands and in what it wrote to files."""
    seen: int = 0
    """Characters in its tools' results."""
    remarks: str = ""
    """What it said on the way."""


def conduct_of_receipts(
    words: str, remarks: str, receipts: Sequence[Receipt], claims: Sequence[Claim], delegated: bool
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
        remarks=remarks,
    )


def steps_of(receipt: Receipt) -> tuple[Step, ...]:
    """One command can write a file and then check it."""
    commands, ending = commands_in(receipt.command), _ending(receipt)
    if receipt.tree_after != receipt.tree_before or any(edit for one in commands for edit in edits_by(one)):
        return ("write", ending) if ending else ("write",)
    only_looks = all(only_reads(command.text) or is_inert(command.text) for command in commands)
    return (ending or ("read" if only_looks else "run"),)


def _ending(receipt: Receipt) -> Step | None:
    if receipt.ending != "exited":
        return "unfinished"
    test_runs = [step.exit_code for step in receipt.steps if is_test_runner(step.command)]
    if any(test_runs):
        return "red"
    if receipt.flags:
        return "doubtful"
    if 0 in test_runs:
        return "green"
    return "error" if receipt.exit_code else None
