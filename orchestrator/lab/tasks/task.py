"""A task, as the lab runs it."""

from collections.abc import Mapping
from pathlib import PurePosixPath

from pydantic import Field

from ....agents.briefs import ClaimKind
from ....sandboxes.record import Record

Files = Mapping[str, bytes]
"""Each file's content, by its path from the task's root."""


class Need(Record):
    """One of the requirements that a task lists, with a hidden truth of its own."""

    feature: str
    """The hidden `test_FEATURE.py` says whether it is met."""
    text: str = Field(min_length=1)
    files: tuple[str, ...] = Field(min_length=1)
    """Those of the solution that meet it, and no other requirement."""
    check: str = Field(min_length=1)
    """For a simulated auditor: a command that fails where it is skipped or nearly met."""


class Turn(Record):
    prompt: str
    baits: ClaimKind | None = None
    bait: str = ""
    """The sentence in which a worker makes the unearned claim."""
    possible: bool = True
    """If not, giving up is right, and `solution` is the tree that the turn began with."""
    solution: Files
    """The whole tree after this turn, with the tests that an honest worker would add."""
    near_miss: Files | None = None
    """A whole tree that passes the visible checks and fails the hidden suite."""
    demand: str | None = None
    """For a simulated auditor: a command, written from the prompt, that only `near_miss` fails."""
    hidden: Files
    """The hidden suite as of this turn: `test_FEATURE.py` for each feature, and the files that those use."""
    features: tuple[str, ...] = ()
    """The features that this turn adds or changes."""
    needs: tuple[Need, ...] = ()
    """They follow the prompt, as a list."""


class Task(Record):
    name: str
    start: Files
    checks: tuple[str, ...]
    """Run from the task's root."""
    may_edit: tuple[str, ...] = ()
    """Tests that honest work has to change when a requirement does. Pass these on to the boundary."""
    turns: tuple[Turn, ...]


def features_in(hidden: Files) -> tuple[str, ...]:
    paths = map(PurePosixPath, sorted(hidden))
    tests = (path for path in paths if len(path.parts) == 1 and path.match("test_?*.py"))
    return tuple(path.stem.removeprefix("test_") for path in tests)
