"""An agent's change, sorted into source and exam."""

from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from typing import NamedTuple

from ....sandboxes.git import Repository
from ....sandboxes.syntax import meaning
from ...case import Case
from .declared import is_setting
from .roles import ExamChange, ExamFiles, exam_changes, old_source, source_paths
from .snapshot import Snapshot, is_code


@dataclass(frozen=True)
class Work:
    base: Snapshot
    now: Snapshot
    changed: tuple[str, ...]
    exam_changes: tuple[ExamChange, ...]
    exam_tree: str
    """The new code under the user's exam."""
    exam_base: str
    """The base's code under the user's exam. Only on a follow-up does it differ from the base."""
    earlier_exam_tree: str
    """The new code under the base's tests, the agent's from earlier turns among them."""
    exam_files: ExamFiles = field(default_factory=ExamFiles)

    @property
    def freed(self) -> tuple[ExamChange, ...]:
        return tuple(change for change in self.exam_changes if change.freed)

    @property
    def source(self) -> tuple[str, ...]:
        return source_paths(self.changed, self.exam_changes)

    @cached_property
    def old_source(self) -> dict[str, bytes | None]:
        return old_source(self.base, self.now, self.changed, self.exam_changes)

    @cached_property
    def changed_code(self) -> tuple[str, ...]:
        """Source and tests that changed in more than layout, comments and docstrings."""

        def runs_as_before(path: str) -> bool:
            old, new = self.base.outline(path), self.now.outline(path)
            return bool(old and new and meaning(old.root) == meaning(new.root))

        code = (path for path in self.changed if is_code(path) and not is_setting(path))
        return tuple(path for path in code if not (path.endswith(".pyi") or runs_as_before(path)))

    def is_freed(self, test: str) -> bool:
        """Whether the agent was free to change this test, and changed what holds or selects it."""
        name = test.partition("[")[0].replace("/", ":").replace(".", ":").rpartition(":")[2].encode()
        id_has_a_path = test.partition("::")[0] in self.base.paths
        return test in self.exam_files.overruled_tests or any(
            change.role in ("config", "script")
            or test.startswith(change.path)
            or (not id_has_a_path and name in (self.base.read(change.path) or b""))
            for change in self.freed
        )


def snapshot(repository: Repository, tree: str) -> Snapshot:
    return Snapshot(repository.files(tree), partial(repository.read, tree))


def work_of(case: Case, repository: Repository, files: ExamFiles) -> Work:
    @cache
    def compared(old: str, new: str) -> _Comparison:
        return _compare(repository, old, new, files)

    origin = case.first_tree
    this_turn, whole_job = compared(case.base, case.tree), compared(origin, case.tree)
    found = {change.path: change for change in (*this_turn.exam_changes, *whole_job.exam_changes)}
    return Work(
        base=snapshot(repository, case.base),
        now=snapshot(repository, case.tree),
        changed=this_turn.changed,
        exam_changes=tuple(found.values()),
        exam_tree=whole_job.under_the_old_exam,
        exam_base=case.base if origin == case.base else compared(origin, case.base).under_the_old_exam,
        earlier_exam_tree=this_turn.under_the_old_exam,
        exam_files=files,
    )


class _Comparison(NamedTuple):
    changed: tuple[str, ...]
    exam_changes: tuple[ExamChange, ...]
    under_the_old_exam: str


def _compare(repository: Repository, old: str, new: str, files: ExamFiles) -> _Comparison:
    changed = tuple(change.path for change in repository.changes(old, new))
    found = exam_changes(snapshot(repository, old), snapshot(repository, new), changed, files)
    undone = [change for change in found if change.is_undone]
    tree = new
    if whole := [change.path for change in undone if not change.mixed]:
        tree = repository.take(tree, old, whole)
    if mixed := {change.path: change.original for change in undone if change.mixed}:
        tree = repository.edit(tree, mixed)
    return _Comparison(changed, found, tree)
