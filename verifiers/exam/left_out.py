"""What a verdict tells of the sandbox: work that is in no tree, and a set-up that is not the base's."""

from collections.abc import Iterator

from ...agents.quoting import some
from ...sandboxes.receipts import SetupChanges
from ..case import Case
from .outcome import Exam


def unsaved_work(case: Case) -> tuple[str, ...]:
    """The agent's and its descendants'. A path counts until a command settles it, even in a new sandbox."""
    files, in_submodules = dict[str, None](), dict[str, str | None]()
    for unsaved in (receipt.unsaved for receipt in case.receipts if receipt.agent == case.agent):
        if unsaved:
            for path in unsaved.settled:
                files.pop(path, None)
                in_submodules.pop(path, None)
            files |= dict.fromkeys(unsaved.files)
            in_submodules |= dict.fromkeys(unsaved.in_submodules, unsaved.submodule_tree)
    notes = [note for verdict in case.children.values() for note in verdict.unsaved]
    if files:
        notes.append(f"Left out of the work, as too large or impossible to store: {some(list(files))}.")
    for tree in dict.fromkeys(in_submodules.values()):
        paths = some([path for path in in_submodules if in_submodules[path] == tree])
        remedy = f" To put them in your checkout: git archive {tree[:12]} | tar -x" if tree else ""
        notes.append(f"Left out of the work, as edits inside a submodule: {paths}.{remedy}")
    return tuple(notes)


def changes_to_the_setup(exam: Exam) -> SetupChanges | None:
    """A check that writes a file ends on another tree, but with the same manifests."""
    runs = (*exam.case.receipts, *(graded.runs.latest for graded in exam.grades))
    ended = (run for run in reversed(runs) if run.tree_after == exam.case.tree)
    began = (run for run in reversed(runs) if run.tree_before == exam.case.tree)
    return next((run.setup_changes for run in (*ended, *began)), None)


def setup_changes(exam: Exam) -> Iterator[str]:
    changes = changes_to_the_setup(exam)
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
