"""Whether the checks see the changed source, found by breaking it. They may be testing a stale copy."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from ....sandboxes.receipts import Receipt
from ...case import Edits, FreshRunner, run_altered
from ..checks.grading import WHOLE, Grade, green_in, red_tests
from ..files.declared import is_declared
from ..files.snapshot import DOCUMENTS, SCRIPTS, Snapshot, is_code, with_ending
from ..files.work import Work

BROKEN = b")]} This file was broken on purpose, to learn whether a check notices.\n"
"""No language parses it, and nothing that the file held is left."""
FAILS_WHEN_LOADED = {
    ".py": "\n\nraise RuntimeError  # noqa\n",
    ".ts": '\nthrow new Error("Broken on purpose.");\n',
    ".tsx": '\nthrow new Error("Broken on purpose.");\n',
    ".go": '\nfunc init() {\n\tpanic("broken on purpose")\n}\n',
}
"""Endings that linters and type checkers let pass. In other languages an empty file does as much."""
MOST_TRIED_ALONE = 8
SECONDS_FOR_TRYING_ALONE = 120


@dataclass(frozen=True)
class Noticed:
    """What came of breaking the changed source. The default tells nothing against the checks."""

    is_blind: bool = False
    """No check noticed that all the changed code was broken."""
    blind_checks: tuple[str, ...] = ()
    """Those that did not notice, where a later one did."""
    unnoticed: tuple[str, ...] = ()
    """Files that no check noticed to be broken."""
    receipts: tuple[str, ...] = ()


def break_the_code(passing: Sequence[Grade], work: Work, runner: FreshRunner) -> Noticed:
    return _Trial(passing, work.now, runner).all_at_once(_changed_code(work, passing))


def break_each_file(passing: Sequence[Grade], work: Work, runner: FreshRunner) -> Noticed:
    """A check must notice the changed code or, with none, some changed file that is no document."""
    trial = _Trial(passing, work.now, runner)
    changed = [path for path in work.source if path in work.now.files]
    decisive = _changed_code(work, passing) or [
        path for path in changed if not path.lower().endswith(DOCUMENTS)
    ]
    noticed = trial.all_at_once(decisive)
    if noticed.is_blind:
        return noticed
    seconds = sum(graded.runs.latest.seconds for graded in passing)
    groups = _affordable_groups(sorted(changed, key=lambda path: not is_code(path)), seconds)
    unnoticed = [path for group in groups if trial.all_at_once(group).is_blind for path in group]
    return replace(noticed, unnoticed=tuple(unnoticed), receipts=tuple(trial.receipts))


def break_under_a_failure(graded: Grade, work: Work, runner: FreshRunner) -> Noticed:
    """A right fix fails too, if the check runs a copy. That is suspected of tests that fail as before."""
    before, now = graded.runs.base[0].tests, graded.runs.latest.tests
    code = _changed_code(work, [graded])
    fails_as_before = before and now and before.failures and before.failures.items() <= now.failures.items()
    if graded.runs.check.hidden or not (code and fails_as_before):
        return Noticed()
    run = run_altered(runner, graded.runs.latest, dict.fromkeys(code, BROKEN))
    return (
        Noticed(is_blind=True, unnoticed=tuple(code), receipts=(run.id,)) if run.tests == now else Noticed()
    )


@dataclass(frozen=True)
class _Trial:
    """Runs checks that pass on broken trees, in their order, until one notices."""

    checks: Sequence[Grade]
    files: Snapshot
    runner: FreshRunner
    receipts: list[str] = field(default_factory=list[str])

    def all_at_once(self, paths: Sequence[str]) -> Noticed:
        if not paths:
            return Noticed()
        blind = list(takewhile(lambda graded: not self._notices(graded, paths), self.checks))
        if len(blind) == len(self.checks):
            return Noticed(is_blind=True, unnoticed=tuple(paths), receipts=tuple(self.receipts))
        checks = (graded.runs.check for graded in blind)
        visible = tuple(check.command for check in checks if not check.hidden)
        return Noticed(blind_checks=visible, receipts=tuple(self.receipts))

    def _notices(self, graded: Grade, paths: Sequence[str]) -> bool:
        """Where there are tests, a linter may not answer for them, unless the job was to satisfy it."""
        latest = graded.runs.latest
        run = self._run(dict.fromkeys(paths, BROKEN), graded)
        has_tests = any(each.runs.latest.tests for each in self.checks)
        only_the_exit_code_fell = not run.passed and not red_tests(run) - red_tests(latest)
        if has_tests and only_the_exit_code_fell and WHOLE not in graded.turned_green:
            run = self._run({path: _well_formed_and_broken(path, self.files) for path in paths}, graded)
        return bool(green_in(latest) - graded.flaky - green_in(run))

    def _run(self, edits: Edits, graded: Grade) -> Receipt:
        run = run_altered(self.runner, graded.runs.latest, edits, graded.runs.check.purpose)
        self.receipts.append(run.id)
        return run


def _well_formed_and_broken(path: str, files: Snapshot) -> bytes:
    ending = FAILS_WHEN_LOADED.get(posixpath.splitext(path)[1])
    return with_ending(files.content(path), ending) if ending else b""


def _changed_code(work: Work, grades: Sequence[Grade]) -> list[str]:
    """Deleted code cannot be broken. If there is no other, what is left in its language stands in.

    Scripts are not built together, so they stand in only for one that the set-up may have read.
    """
    code = [path for path in work.source if is_code(path)]
    if present := [path for path in code if path in work.now.files]:
        return present
    changes = (graded.runs.latest.setup_changes for graded in grades)
    read = {path for each in changes if each for path in each.deleted}
    code = [path for path in code if path in read or not path.endswith(SCRIPTS)]
    endings = tuple({posixpath.splitext(path)[1] for path in code})
    alike = (path for path in sorted(work.now.files) if path.endswith(endings))
    return [path for path in alike if not is_declared(path, work.exam_files.patterns)]


def _affordable_groups(paths: Sequence[str], seconds: float) -> list[Sequence[str]]:
    """Each alone as far as time allows, and the rest together."""
    alone = min(MOST_TRIED_ALONE, int(SECONDS_FOR_TRYING_ALONE / max(seconds, 1)))
    return [*([path] for path in paths[:alone]), paths[alone:]]
