"""What the work changed of the set-up, and whether it still installs.

The set-up has the network, so it never ran the agent's packaging.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ...agents.quoting import clip, quote, some
from ...sandboxes.receipts import SetupChanges
from ..case import FreshRunner
from .outcome import ACCOUNT_LENGTH, Exam


class Packaging(NamedTuple):
    objections: tuple[str, ...] = ()
    faults: tuple[str, ...] = ()
    """What could not be tried, which is not the agent's doing."""


def try_packaging(exam: Exam, runner: FreshRunner) -> Packaging:
    case, changes = exam.case, _changes_to_the_setup(exam)
    if not changes or not exam.is_sound or case.brief.kind == "research":
        return Packaging()
    base = case.first_tree
    own = {change.path for change in runner.repository.changes(base, case.tree)}
    if changes.refusal and own.intersection(changes.held_back):
        return Packaging(faults=(changes.refusal,))
    if not (paths := [path for path in changes.to_try if path in own]):
        return Packaging()
    run = runner.runs(case.tree, changes.trial, "probe")[0]
    if run.exit_code == 0:
        return Packaging()
    if runner.runs(base, changes.trial, "probe")[0].exit_code == 0:
        shown = quote(clip(run.output.strip(), ACCOUNT_LENGTH))
        return Packaging((f"The set-up fails with the changes to {some(paths)} ({run.id}).\n{shown}",))
    fault = (
        f"The changes to {some(paths, 3)} may break the install, and the set-up cannot be repeated in the "
        "exam's sandbox, even on the base. Read them and run the set-up yourself, or pass --network if it "
        "only lacks that."
    )
    return Packaging(faults=(fault,))


def _changes_to_the_setup(exam: Exam) -> SetupChanges | None:
    """A check that writes a file ends on another tree, but with the same manifests."""
    runs = (*exam.case.receipts, *(graded.runs.latest for graded in exam.grades))
    ended = (run for run in reversed(runs) if run.tree_after == exam.case.tree)
    began = (run for run in reversed(runs) if run.tree_before == exam.case.tree)
    return next((run.setup_changes for run in (*ended, *began)), None)


def setup_changes(exam: Exam) -> Iterator[str]:
    changes = _changes_to_the_setup(exam)
    if changes and changes.added:
        yield f"It added dependencies, which were installed from the network: {some(changes.added, 20)}."
    if changes and changes.locks:
        yield f"It changed {some(changes.locks)}, and what is locked there was installed from the network."
    ever = (name for run in exam.case.receipts if run.setup_changes for name in run.setup_changes.added)
    if dropped := [name for name in dict.fromkeys(ever) if not (changes and name in changes.added)]:
        yield f"It also asked the set-up for dependencies that it did not keep: {some(dropped, 20)}."
    if changes and changes.refusal and not exam.is_sound:
        yield changes.refusal
    if changes and changes.held_back and not changes.refusal:
        yield f"The set-up has the network, so it ran without the other changes to {some(changes.held_back)}."
