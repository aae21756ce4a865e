"""Knock-out: takes the new behaviour out of a tree and leaves its names, to see whether a test notices."""

from .emptying import emptied
from .languages import can_be_knocked_out
from .plan import Knockout, knockouts, old_definitions
from .refusals import runs_of_tests_in, without_what_fails
from .trial import Failure, Run, first_failure

__all__ = [
    "Failure",
    "Knockout",
    "Run",
    "can_be_knocked_out",
    "emptied",
    "first_failure",
    "knockouts",
    "old_definitions",
    "runs_of_tests_in",
    "without_what_fails",
]
