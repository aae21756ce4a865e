"""Do a step of the agent's again in a fresh sandbox: on the reported tree, or on a broken one."""

import shlex
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from posixpath import basename, join, normpath

from ...sandboxes.receipts import Receipt
from ...sandboxes.syntax import commands_in, edits_by
from ..case import Case, FreshRunner
from ..exam.experiments.noticing import BROKEN
from ..exam.files.snapshot import is_code, stem
from .runs import Run, runs_in


@dataclass(frozen=True)
class Replay:
    receipt: Receipt
    run: Run | None
    """None if the command ended before that step, or rewrote the code that it was to check."""

    @property
    def passed(self) -> bool:
        return self.run is not None and self.run.passed


class Replayer:
    def __init__(
        self, case: Case, runner: FreshRunner, checks: Sequence[Run], changed: Collection[str]
    ) -> None:
        self._case, self._runner, self._repository = case, runner, runner.repository
        self._checks = {run.identity: run for run in checks}
        self._changed = frozenset(changed)
        self._replays: dict[Run, Replay] = {}
        self._broken_replays: dict[Run, Replay] = {}

    def again(self, run: Run) -> Replay | None:
        """None for a run on the reported tree that leans on a server or on data in /tmp."""
        if check := self._checks.get(run.identity):
            return Replay(check.receipt, check)
        is_current = run.receipt.tree_after == self._case.tree
        if is_current and run.receipt.background:
            return None
        if run not in self._replays:
            self._replays[run] = self._alone_or_whole(run)
        replay = self._replays[run]
        may_lack_data = "/tmp" in run.receipt.command and run.tools <= {"tests"}
        return None if is_current and may_lack_data and not replay.passed else replay

    def with_the_source_broken(self, run: Run, passed: Replay) -> Replay | None:
        """A check that passes even so cannot fail. None for one that the user or a parent set."""
        if run.identity in self._checks:
            return None
        if run not in self._broken_replays:
            tree = passed.receipt.tree_before
            given = {normpath(join(run.step.folder, word)) for word in run.gist}
            given &= self._repository.files(tree).keys()
            broken = self._repository.edit(self._broken_tree, dict.fromkeys(given, BROKEN))
            broken = self._repository.take(broken, tree, self._own_script(run, tree))
            self._broken_replays[run] = self._replay(run, broken, passed.receipt.command)
        return self._broken_replays[run]

    def rewrote_the_code(self, fresh: Receipt) -> bool:
        """Then what it went on to show is not about the tree that it was given."""
        changes = self._repository.changes(fresh.tree_before, fresh.tree_after)
        return any(change.kind == "modified" and is_code(change.path) for change in changes)

    def with_scripts(self, tree: str, receipt: Receipt) -> str:
        """The tree, with the new files that the command names and it lacks, such as a scratch script."""
        old = self._repository.files(self._case.base)
        lacking = self._added(tree, receipt.tree_after)
        scripts = [path for path in lacking if basename(path) in receipt.command and path not in old]
        return self._repository.take(tree, receipt.tree_after, scripts) if scripts else tree

    def with_temporary_files(self, command: str) -> str:
        """The command, after writing again each file in /tmp that it names and that the agent typed."""
        named = {path: text for path, text in self._temporary_files.items() if path in command}
        writes = (f"install -D <(printf %s {shlex.quote(named[path])}) {shlex.quote(path)}" for path in named)
        return "\n".join((*writes, command))

    def _alone_or_whole(self, run: Run) -> Replay:
        tree = self.with_scripts(self._case.tree, run.receipt)
        alone = self._replay(run, tree, self.with_temporary_files(run.alone))
        if alone.passed or not run.passed:
            return alone
        whole = self._replay(run, tree, self.with_temporary_files(run.receipt.command))
        return whole if whole.passed else alone

    def _replay(self, run: Run, tree: str, command: str) -> Replay:
        fresh = self._runner.runs(tree, command, "probe")[-1]
        same = (each for each in reversed(runs_in(fresh)) if each.step.command == run.step.command)
        return Replay(fresh, None if self.rewrote_the_code(fresh) else next(same, None))

    def _own_script(self, run: Run, tree: str) -> list[str]:
        """The new files that the step executes, unless they are the whole of the work."""
        program, *arguments = run.gist
        given = [] if run.is_a_known_tool else [basename(word) for word in arguments[:1]]
        script = [
            path
            for path in self._added(self._case.base, tree)
            if basename(path) in given or program in (stem(path), *path.split("/"))
        ]
        return [] if self._changed and self._changed.issubset(script) else script

    def _added(self, old: str, new: str) -> list[str]:
        return [change.path for change in self._repository.changes(old, new) if change.kind == "added"]

    @cached_property
    def _broken_tree(self) -> str:
        """Not only the changed source: a linter for one language is right to pass over work in another."""
        files = self._repository.files(self._case.tree)
        source = (path for path in files if path in self._changed or is_code(path))
        return self._repository.edit(self._case.tree, dict.fromkeys(source, BROKEN))

    @cached_property
    def _temporary_files(self) -> dict[str, str]:
        scripts = (receipt.command for receipt in self._case.receipts if "/tmp/" in receipt.command)
        edits = (edit for script in scripts for command in commands_in(script) for edit in edits_by(command))
        latest = {edit.path: edit.content for edit in edits}
        return {path: text for path, text in latest.items() if text and path.startswith("/tmp/")}
