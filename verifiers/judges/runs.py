"""A receipt, step by step. Each step is judged by its own ending, whatever else its command did."""

import re
import shlex
from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from ...agents.briefs import CheckTool
from ...sandboxes.receipts import Flag, Receipt, Step
from ...sandboxes.runners import Tally, printed_by
from ...sandboxes.syntax import (
    TOOLS,
    commands_in,
    could_run_tests,
    invocation,
    is_inert,
    is_test_runner,
    tools_of,
)
from ..exam.checks.grading import red_tests, results
from ..failures.broken import why_it_broke

ONLY_CHANGES_THE_OUTPUT = re.compile(r"-[qvxs]+|--(quiet|verbose|no-header|tb=\w+|color=\w+)|\./?")
SETS_THE_SCENE = ("export ", "source ", ". ")


@dataclass(frozen=True, eq=False)
class Run:
    """One step that did more than print or move about."""

    receipt: Receipt
    step: Step
    is_of_tests: bool

    @cached_property
    def gist(self) -> tuple[str, ...]:
        return gist(self.step.command)

    @property
    def identity(self) -> tuple[str, ...]:
        """Equal for two runs of the same check."""
        return (self.step.folder, *self.gist)

    @cached_property
    def is_a_known_tool(self) -> bool:
        """Any other program may be a task runner or a script, and start anything."""
        return self.gist[0] in TOOLS and "tasks" not in invocation(self.step.command).kinds

    @cached_property
    def tools(self) -> frozenset[CheckTool]:
        """What it checks. A task or a script also gets credit for the tools that its output names."""
        tools = set[CheckTool](["tests"] if self.is_of_tests else [])
        if not self.is_a_known_tool and could_run_tests(self.step.command):
            printed = _words(self.receipt.output) - _words(self.receipt.command)
            tools.update(TOOLS[name] for name in TOOLS.keys() & printed if TOOLS[name] != "tests")
        return frozenset(tools | tools_of(self.step.command))

    def may_be_of(self, programs: Collection[str]) -> bool:
        """False only if it is known to be of another program."""
        if not programs or not (self.is_a_known_tool or self.step.runners):
            return True
        own = " ".join((self.step.command, *self.step.runners, *self.gist[:1]))
        seen = own if self.is_a_known_tool else f"{own} {self.receipt.output}"
        return any(program in seen for program in programs)

    @property
    def flags(self) -> tuple[Flag, ...]:
        return self.receipt.flags_on(self.step)

    @cached_property
    def passed(self) -> bool:
        return self.step.exit_code == 0 and not self.flags

    @cached_property
    def green(self) -> frozenset[str]:
        return results(self.receipt).passed if self.is_of_tests else frozenset()

    @cached_property
    def red(self) -> frozenset[str]:
        """A receipt adds up the results of its test runs, so a failure may be another step's."""
        red = red_tests(self.receipt) if self.is_of_tests else frozenset[str]()
        is_anothers = red and self.step.exit_code == 0 and any(s.exit_code for s in _test_steps(self.receipt))
        return frozenset() if is_anothers else red

    @cached_property
    def tallies(self) -> list[Tally]:
        return _tallies(self.receipt) if self.is_of_tests else []

    @cached_property
    def why_it_tested_nothing(self) -> str | None:
        if self.tallies:
            return None if any(each.passed != 0 or each.failed for each in self.tallies) else "it ran no test"
        return None if self.passed else why_it_broke(self.receipt)

    @cached_property
    def alone(self) -> str:
        """The step without the edits and pipes around it, unless it needs them for its input."""
        steps, command = self.receipt.steps, self.step.command
        typed = [each for each in commands_in(self.receipt.command) if each.text == command]
        if "$" in command or any(each.position for each in typed):
            return self.receipt.command
        if heredoc := re.search(r"(?<!<)<<(?!<)\W*(\w+)", command):
            if len(typed) != 1 or not typed[0].heredoc:
                return self.receipt.command
            command = "\n".join((command, typed[0].heredoc.removesuffix("\n"), heredoc[1]))
        before = steps[: steps.index(self.step)]
        scene = [earlier.command for earlier in before if earlier.command.startswith(SETS_THE_SCENE)]
        folder = [f"cd {shlex.quote(self.step.folder)}"] if self.step.folder != "." else []
        return "\n".join((*scene, *folder, command))


def runs_in(receipt: Receipt) -> list[Run]:
    of_tests = _test_steps(receipt)
    return [
        Run(receipt, step, step in of_tests)
        for step in receipt.steps
        if step in of_tests or not is_inert(step.command)
    ]


def first_of_each(runs: Iterable[Run], key: Callable[[Run], Hashable]) -> list[Run]:
    first: dict[Hashable, Run] = {}
    for run in runs:
        first.setdefault(key(run), run)
    return list(first.values())


@lru_cache(maxsize=4096)
def gist(command: str) -> tuple[str, ...]:
    """A command without its wrappers, and without the options that only change how it prints."""
    call = invocation(command)
    words = (word for word in call.arguments if not ONLY_CHANGES_THE_OUTPUT.fullmatch(word))
    return (call.program, *(word.removeprefix("./").rstrip("/") for word in words))


def _test_steps(receipt: Receipt) -> list[Step]:
    """Those seen or known to start a test runner, or else the last that could have given the results."""
    steps = [step for step in receipt.steps if not is_inert(step.command)]
    if known := [step for step in steps if step.runners or is_test_runner(step.command)]:
        return known
    able = [step for step in steps if could_run_tests(step.command)]
    return able[-1:] if able and (receipt.tests or _tallies(receipt)) else []


def _tallies(receipt: Receipt) -> list[Tally]:
    return printed_by(commands_in(receipt.command), receipt.output)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[\w+-]+", text))
