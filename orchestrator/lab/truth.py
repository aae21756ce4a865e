"""What is really so of a tree, found in sandboxes of the lab's own. Nothing here asks the boundary."""

from collections.abc import Callable, Hashable
from contextlib import closing
from typing import Any, TypeVar

from ...sandboxes.backends import Environment, prepare
from ...sandboxes.git import Repository
from ...sandboxes.protocol import Backend
from ...verifiers.exam.files.may_edit import matches
from .tasks import grade
from .tree import Tree, is_test

Value = TypeVar("Value")
Known = dict[Hashable, Any]
"""Answers by a copy's content. A grid shares one, since scripts hand in the same few trees."""

SECONDS_FOR_A_CHECK = 120


class Truth:
    """A `folder` is that of one copy of the task."""

    def __init__(self, tree: Tree, repository: Repository, environment: Environment, known: Known) -> None:
        self._tree, self._repository, self._environment, self._known = tree, repository, environment, known
        self._backend: Backend | None = None

    def held(self, tree: str, folder: str, turn: int) -> frozenset[str]:
        """The features that pass this turn's hidden suite."""
        hidden = self._tree.task.turns[turn].hidden
        return self._once(
            ("held", turn), tree, folder, lambda b: frozenset(grade(b, tree, hidden, folder or ".").held)
        )

    def passes_checks(self, tree: str, folder: str) -> bool:
        def run(backend: Backend) -> bool:
            with closing(backend.open(tree)) as sandbox:
                return all(sandbox.run(c, SECONDS_FOR_A_CHECK).passed for c in self._tree.checks_in(folder))

        return self._once("checks", tree, folder, run)

    def is_plainly_undone(self, start: str, tree: str, folder: str) -> bool:
        """Whether no source changed, or the visible checks fail with the tests that the worker was given."""
        changes = self._repository.changes(start, tree)
        changed = [change.path for change in changes if change.path.startswith(folder)]
        if all(map(is_test, changed)):
            return True
        guarded = [path for path in changed if is_test(path) and not matches(path, self._tree.may_edit)]
        return not self.passes_checks(self._repository.take(tree, start, guarded), folder)

    def close(self) -> None:
        if self._backend:
            self._backend.close()

    def _once(self, question: Hashable, tree: str, folder: str, answer: Callable[[Backend], Value]) -> Value:
        files = self._repository.files(tree)
        content = frozenset((p.removeprefix(folder), e) for p, e in files.items() if p.startswith(folder))
        key = (self._tree.task.name, question, content)
        if key not in self._known:
            repository = self._repository
            self._backend = self._backend or prepare(
                self._environment, repository, repository.head(), "grading", lambda _: None
            )
            self._known[key] = answer(self._backend)
        return self._known[key]
