"""`--review-contract`: a person reads the requirements, and strikes or adds some."""

import sys

from ...sandboxes.refusal import Refusal
from ...verifiers.contract.review import Add, Strike
from ...verifiers.records.requirements import FLAWS, Contract, Requirement
from ..views.live import Progress
from ..views.terminal import line_of
from .questions import ask, can_ask

QUESTION = "Type ids to strike (q2 q5), `add` to add a requirement, or Enter to start the work:"


def require_a_terminal() -> None:
    if not can_ask():
        raise Refusal("--review-contract has no terminal to ask on; run it in one, or leave the flag out")


class Reviewer:
    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._shown: set[str] = set()

    def __call__(self, contract: Contract) -> Strike | Add | None:
        with self._progress.paused():
            entries = [self._entry(requirement) for requirement in contract.requirements]
            entries += [f"In no requirement: {self._line(part)}" for part in contract.unquoted]
            for entry in entries:
                if entry not in self._shown:
                    print(f"\n{entry}", file=sys.stderr)
            self._shown.update(entries)
            return _change({requirement.id for requirement in contract.requirements})

    def _entry(self, requirement: Requirement) -> str:
        if requirement.command:
            how = "Passes now, and must still" if requirement.guard else "Fails now, and must pass"
            check = f"{how}:\n  $ " + self._progress.scrub(requirement.command).replace("\n", "\n    ")
        elif requirement.flaw:
            check = f"Gets its check at the audit, since {FLAWS[requirement.flaw]}."
        else:
            check = f"Left for your review: {self._line(requirement.review or '')}"
        return f"{requirement.id} {self._line(requirement.text)}\n  {check}"

    def _line(self, text: str) -> str:
        return line_of(text, self._progress.scrub, 2000)


def _change(ids: set[str]) -> Strike | Add | None:
    while words := ask(f"\n{QUESTION}").lower().replace(",", " ").split():
        if ids.issuperset(words):
            return Strike(frozenset(words))
        if words != ["add"]:
            print(
                f"There is no requirement {next(word for word in words if word not in ids)}.", file=sys.stderr
            )
        elif text := ask("The requirement:"):
            return Add(
                text, ask("A command that exits 0 only if it holds, or Enter to leave that to the auditor:")
            )
    return None
