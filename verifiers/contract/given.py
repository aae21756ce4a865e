"""A contract that was written before the run. Its checks count only as they run on this run's base."""

from ..case import FreshRunner
from ..records.requirements import Contract, Requirement
from .draft import checked_by
from .trying import run_on_base


def tried_again(given: Contract, task: str, base: str, runner: FreshRunner) -> Contract:
    runs = run_on_base(dict.fromkeys(filter(None, map(check_of, given.requirements))), base, runner)

    def on_this_base(old: Requirement) -> Requirement:
        new = old.model_copy(update={"base": base, "earlier": False})
        if not (check := check_of(old)):
            return new
        untried = new.model_copy(update={"command": None, "flaw": None, "flawed_command": None})
        return checked_by(untried, runs[check], f"{task}\n{old.text}", guard=old.guard)

    return Contract(
        requirements=tuple(map(on_this_base, given.requirements)),
        dropped=given.dropped,
        unquoted=given.unquoted,
        auditor=given.auditor or "the user",
    )


def check_of(requirement: Requirement) -> str | None:
    return requirement.command or requirement.flawed_command
