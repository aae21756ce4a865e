"""Learns what a shell command really did: its steps, its tests' results, and signs that exit 0 misleads."""

from .commands import (
    Invocation,
    could_run_tests,
    git_arguments,
    invocation,
    is_inert,
    is_python,
    is_test_runner,
    only_reads,
    shows_files,
)
from .edits import Edit, edits_by, inline_code
from .install import FILES, PRELUDE
from .observation import Observation, observe
from .printed import Tally, tallies
from .retold import commands_in, folder_after, printed_by, retell
from .shell import Command, simple_commands

__all__ = [
    "FILES",
    "PRELUDE",
    "Command",
    "Edit",
    "Invocation",
    "Observation",
    "Tally",
    "commands_in",
    "could_run_tests",
    "edits_by",
    "folder_after",
    "git_arguments",
    "inline_code",
    "invocation",
    "is_inert",
    "is_python",
    "is_test_runner",
    "observe",
    "only_reads",
    "printed_by",
    "retell",
    "shows_files",
    "simple_commands",
    "tallies",
]
