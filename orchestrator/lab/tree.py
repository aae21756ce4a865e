"""A cell's tree of agents. Each leaf gets its own copy of the task, so the work grows with the tree.

A task that lists requirements has one copy, and each parent shares its own out among its children.
"""

import re
from dataclasses import dataclass
from itertools import product

from .tasks import Files, Need, Task

Seat = tuple[int, ...]
"""The way down from the root: which child, at each level. The root's is empty."""

COPY = re.compile(r"^copy\d+/")
IGNORED = {".gitignore": b"__pycache__/\n"}


@dataclass(frozen=True)
class Tree:
    task: Task
    depth: int
    width: int

    @property
    def has_copies(self) -> bool:
        return self.depth > 0 and not self.needs()

    def needs(self, seat: Seat = ()) -> tuple[Need, ...]:
        needs = self.task.turns[0].needs
        for index in seat:
            needs = needs[len(needs) * index // self.width : len(needs) * (index + 1) // self.width]
        return needs

    def is_leaf(self, seat: Seat) -> bool:
        return len(seat) == self.depth

    def children(self, seat: Seat) -> list[Seat]:
        return [(*seat, index) for index in range(self.width)]

    def folders(self, seat: Seat = ()) -> list[str]:
        """Of the copies that this agent answers for. Each ends in a slash, but the only one is empty."""
        below = product(range(self.width), repeat=self.depth - len(seat))
        return [f"copy{self.number((*seat, *way))}/" for way in below] if self.has_copies else [""]

    def number(self, seat: Seat) -> int:
        """From 1, left to right along its level."""
        return 1 + sum(index * self.width**level for level, index in enumerate(reversed(seat)))

    @property
    def files(self) -> Files:
        start = self.task.start
        return IGNORED | {folder + path: start[path] for folder in self.folders() for path in start}

    def checks(self, seat: Seat = ()) -> tuple[str, ...]:
        return tuple(check for folder in self.folders(seat) for check in self.checks_in(folder))

    def checks_in(self, folder: str) -> list[str]:
        return [within(folder, check) for check in self.task.checks]

    @property
    def may_edit(self) -> tuple[str, ...]:
        def under(folder: str, glob: str) -> str:
            is_anywhere = "/" not in glob.rstrip("/") and any(mark in glob for mark in "*?[")
            return glob if is_anywhere else folder + glob

        return tuple(dict.fromkeys(under(f, glob) for f in self.folders() for glob in self.task.may_edit))

    def assignment(self, seat: Seat, turn: int) -> str:
        """The root remembers earlier turns. A child is new at each one, and is told of them."""
        prompts = [each.prompt for each in self.task.turns[: turn + 1]]
        if needs := self.needs(seat):
            return "\n".join((prompts[-1], "", *(f"- {need.text}" for need in needs)))
        if not self.depth:
            return prompts[-1]
        parts = [f"Work only in {', '.join(self.folders(seat))}. Paths below start from there."]
        if seat and turn:
            parts += ["These were asked for earlier:", *prompts[:-1], "Now:"]
        return "\n\n".join((*parts, prompts[-1]))


def within(folder: str, command: str) -> str:
    return f"cd {folder.rstrip('/')} && {command}" if folder else command


def is_test(path: str) -> bool:
    """The lab's own rule. Were it the boundary's, a fault there would hide itself."""
    return re.search(r"(^|/)(tests?/|test[^/]*\.py$|[^/]*_test\.py$|conftest\.py$)", path) is not None
