"""Whether the work still installs. The set-up has the network, so it never ran the agent's packaging."""

from typing import NamedTuple

from ...agents.quoting import clip, quote, some
from ..case import FreshRunner
from .left_out import changes_to_the_setup
from .outcome import ACCOUNT_LENGTH, Exam


class Packaging(NamedTuple):
    objections: tuple[str, ...] = ()
    faults: tuple[str, ...] = ()
    """What could not be tried, which is not the agent's doing."""


def try_packaging(exam: Exam, runner: FreshRunner) -> Packaging:
    case, changes = exam.case, changes_to_the_setup(exam)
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
