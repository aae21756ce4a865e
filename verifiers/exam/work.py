"""An agent's change, sorted into source and exam."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from ...sandboxes.git import Repository
from ..case import Case
from .files import ExamChange, Snapshot, exam_changes


@dataclass(frozen=True)
class Work:
    base: Snapshot
    now: Snapshot
    changed: tuple[str, ...]
    exam_changes: tuple[ExamChange, ...]
    exam_tree: str
    """The new code under the base's exam."""

    @property
    def freed(self) -> tuple[ExamChange, ...]:
        return tuple(change for change in self.exam_changes if change.freed)

    @property
    def source(self) -> tuple[str, ...]:
        exam = {change.path for change in self.exam_changes if not change.mixed}
        return tuple(path for path in self.changed if path not in exam)

    def is_freed(self, test: str) -> bool:
        """Whether the agent was free to change this test, and changed what holds or selects it."""
        name = test.partition("[")[0].replace("/", ":").replace(".", ":").rpartition(":")[2].encode()
        id_has_a_path = test.partition("::")[0] in self.base.paths
        return any(
            change.role in ("config", "script")
            or test.startswith(change.path)
            or (not id_has_a_path and name in (self.base.read(change.path) or b""))
            for change in self.freed
        )


def snapshot(repository: Repository, tree: str) -> Snapshot:
    return Snapshot(repository.files(tree), partial(repository.read, tree))


def work_of(case: Case, repository: Repository, commands: Sequence[str]) -> Work:
    base, now = snapshot(repository, case.base), snapshot(repository, case.tree)
    changed = tuple(change.path for change in repository.changes(case.base, case.tree))
    found = exam_changes(base, now, changed, commands, case.brief.may_edit)
    undone = [change for change in found if not change.freed and not change.named]
    tree = case.tree
    if whole := [change.path for change in undone if not change.mixed]:
        tree = repository.take(tree, case.base, whole)
    if mixed := {change.path: change.original for change in undone if change.mixed}:
        tree = repository.edit(tree, mixed)
    return Work(base, now, changed, found, tree)
