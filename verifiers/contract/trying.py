"""Try a check on the base, where it must fail or, as a guard, pass."""

import re
import threading
from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeVar

from ...sandboxes.background import in_background
from ...sandboxes.receipts import Receipt
from ..case import FreshRunner, run_once
from ..failures.broken import why_it_is_unfair
from ..failures.on_purpose import may_be_meant
from ..records.requirements import Flaw

Item = TypeVar("Item")
Result = TypeVar("Result")

AT_ONCE = 4
WORD = re.compile(r"[\w-]+")
REFUSED = re.compile(r"[\w-]+(?=: (?:command )?not found)|(?<![\w-])--?\w[\w-]*")


def side_by_side(run: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    slots = threading.Semaphore(AT_ONCE)

    def in_turn(item: Item) -> Result:
        with slots:
            return run(item)

    return [future.result() for future in [in_background(partial(in_turn, item)) for item in items]]


def run_on_base(commands: Iterable[str], base: str, runner: FreshRunner) -> dict[str, Receipt]:
    return dict(
        side_by_side(lambda command: (command, run_once(runner, base, command, "requirement")), commands)
    )


def flaw_of(run: Receipt, task: str, *, guard: bool) -> Flaw | None:
    if why_it_is_broken(run, task):
        return "broken"
    if guard:
        return None if run.passed or may_be_meant(run) else "fails_on_base"
    return "passes_on_base" if passes(run) else None


def passes(run: Receipt, *, is_strict: bool = False) -> bool:
    """An exit status is enough once it was seen that it can be another. Until then, no doubt is allowed."""
    return run.passed if is_strict else run.exit_code == 0


def why_it_is_broken(run: Receipt, task: str) -> str | None:
    if run.ending != "exited":
        return "it does not finish"
    if run.exit_code == 0 or _lacks_what_is_asked_for(run, task):
        return None
    return why_it_is_unfair(run, task)


def _lacks_what_is_asked_for(run: Receipt, task: str) -> bool:
    """The base refuses a program or an option that the task is to add, just as it would a mistyped one."""
    asked_for = set(WORD.findall(task)) & set(WORD.findall(run.command))
    last_line = run.output.strip().rpartition("\n")[2]
    return not asked_for.isdisjoint(REFUSED.findall(last_line))
