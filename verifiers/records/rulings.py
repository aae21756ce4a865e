"""The auditor's rulings that the task overrules a test, and what code made of them."""

from typing import Literal

from ...agents.quoting import some
from ...sandboxes.record import Record

WhyRefused = Literal[
    "not_in_task", "no_such_test", "red_on_base", "passes_on_old_source", "pins_nothing", "gone", "not_run"
]
WHY_REFUSED: dict[WhyRefused, str] = {
    "not_in_task": "the ruling does not quote the user's task",
    "no_such_test": "no failing old test has that name",
    "red_on_base": "it did not pass before the work, so the code must meet it as it is",
    "passes_on_old_source": "its new version passes on the old source too. Make it assert the new behaviour",
    "pins_nothing": "its new version passes with the change knocked out. Make it assert the new behaviour",
    "gone": (
        "it was deleted or skipped, and no check shows the quoted requirement met. "
        "Put a test of the new behaviour in its place"
    ),
    "not_run": "its file was changed and its old version could not be run, so the ruling must name the file",
}


class Ruling(Record):
    test: str
    """An id, or a file, class or glob that stands for the failing tests in it."""
    quote: str


class Overruled(Record):
    """The tests that one quotation overrules, as far as code accepted it."""

    quote: str
    tests: tuple[str, ...]
    """Their ids on the base."""
    deleted: tuple[str, ...] = ()
    """Those of them that have no new version."""
    not_run: tuple[str, ...] = ()
    """Those of them whose old version did not load or was never reached. Their new one passes."""
    receipts: tuple[str, ...] = ()


class RefusedRuling(Record):
    tests: tuple[str, ...]
    why: WhyRefused

    @property
    def in_words(self) -> str:
        return f"{some(self.tests)} cannot be overruled: {WHY_REFUSED[self.why]}."
