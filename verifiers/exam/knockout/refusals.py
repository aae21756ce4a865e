"""Other commands that reach a check's tests, where a linter in it stops at the knock-out's code."""

import re
import shlex
from collections.abc import Callable, Iterator, Sequence

from ....sandboxes.receipts import Receipt
from ....sandboxes.syntax import is_inert, simple_commands

MOST_OF_THE_AGENTS_RUNS = 3


def without_what_fails(command: str, run: Callable[[str], Receipt]) -> Iterator[str]:
    """The command without the step that fails, then without the next too, while any other is left."""
    for _ in simple_commands(command):
        failed = [step.command for step in run(command).steps if step.exit_code and step.command in command]
        if not failed:
            return
        # Its words stay, as arguments, or the body of its heredoc would be run as shell.
        command = re.sub(rf"(?<!true )(?={re.escape(failed[-1])})", "true ", command, count=1)
        if all(map(is_inert, simple_commands(command))):
            return
        yield command


def runs_of_tests_in(receipts: Sequence[Receipt]) -> list[str]:
    """The latest steps in which the agent started a test runner."""
    steps = (step for receipt in reversed(receipts) for step in receipt.steps if step.runners)
    commands = dict.fromkeys(f"cd {shlex.quote(step.folder)} && {step.command}" for step in steps)
    return list(commands)[:MOST_OF_THE_AGENTS_RUNS]
