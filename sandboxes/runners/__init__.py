"""Learns what a shell command really did: its steps, its tests' results, and signs that exit 0 misleads."""

from .commands import Invocation, invocation, is_inert, is_test_runner
from .install import FILES, PRELUDE
from .observation import Observation, observe
from .shell import simple_commands

__all__ = [
    "FILES",
    "PRELUDE",
    "Invocation",
    "Observation",
    "invocation",
    "is_inert",
    "is_test_runner",
    "observe",
    "simple_commands",
]
