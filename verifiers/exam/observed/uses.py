"""Add to the declared exam the files that a check is seen to use."""

import posixpath
import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from ....sandboxes.receipts import Receipt
from ....sandboxes.syntax import invocation, tools_of
from ...case import Case, Edits, FreshRunner
from ..checks.grading import Check, files_of_tests
from ..checks.running import run_on
from ..files.declared import (
    CHECK_NAMES,
    ENTRY_POINTS,
    LIKELY_EXPECTATIONS,
    POSSIBLE_EXPECTATIONS,
    is_declared,
)
from ..files.roles import ExamFiles, words_in
from ..files.snapshot import DOCUMENTS, SCRIPTS, Snapshot, is_code
from ..files.work import Work, work_of
from .helpers import helpers_among
from .scripts import scripts_among

_SETTINGS_OPTION = re.compile(
    r"(?:\s-c|--config[\w-]*|--rcfile)[ =]([\w./-]+\.(?:ini|cfg|toml|json|ya?ml|\w*js))\b"
)


def with_what_it_uses(check: Check, case: Case, work: Work, runner: FreshRunner) -> Work:
    """It costs no run of its own unless the agent changed a file that the check may have run."""
    if not work.changed:
        return work
    files, before = work.exam_files, run_on(work.exam_base, check, case, runner)[0]
    now = run_on(work.exam_tree if check.hidden else case.tree, check, case, runner)[0]
    data = dict(_expectations_among(work, before))
    tests = {*files_of_tests(before), *_compared_with_output(before, work.base), *filter(data.get, data)}
    folders = [*(step.folder for step in now.steps), *map(posixpath.dirname, before.scripts or ())]
    files = replace(
        files,
        tests=files.tests | tests | (files_of_tests(now) - work.base.files),
        product_data=files.product_data.union(path for path in data if not data[path]),
        scripts=files.scripts | set(_settings(before)),
        import_roots=files.import_roots.union(folders) - {"."},
        missed=files.missed | words_in("" if before.passed else before.output),
    )
    # The base's version of one script may run another, which the agent's version had left out.
    while True:
        work = work_of(case, runner.repository, files)
        if not (found := _scripts(check, case, work, runner)):
            return work
        files = replace(files, scripts=files.scripts | found)


def _scripts(check: Check, case: Case, work: Work, runner: FreshRunner) -> set[str]:
    repository, files = runner.repository, work.exam_files
    whole = {change.path for change in work.exam_changes if not change.mixed} | files.scripts
    changed = [change.path for change in repository.changes(case.first_tree, case.tree)]
    paths = [path for path in changed if path not in whole and is_declared(path, files.patterns) is None]

    def run(stand_ins: Edits) -> Receipt:
        # Each gets the base's mode, in case the agent deleted it or made it a link.
        tree = repository.take(work.exam_tree, case.base, work.base.files.intersection(stand_ins))
        return run_on(repository.edit(tree, stand_ins), check, case, runner)[0]

    before, usual = (run_on(each, check, case, runner)[0] for each in (work.exam_base, work.exam_tree))
    return scripts_among(paths, work, before, usual, run) or helpers_among(paths, work, usual, run)


def _compared_with_output(run: Receipt, base: Snapshot) -> Iterator[str]:
    """The one stored side of a `diff`. A page that is compared is what the job must bring up to date."""
    for step in run.steps:
        called = invocation(step.command)
        paths = (posixpath.normpath(posixpath.join(step.folder, word)) for word in called.arguments)
        stored = [path for path in paths if path in base.files]
        if called.program in ("diff", "cmp") and len(stored) == 1 and not stored[0].endswith((".md", ".rst")):
            yield stored[0]


def _settings(run: Receipt) -> Iterator[str]:
    """What a test runner, a linter or a type checker was told to take its settings from."""
    for step in run.steps:
        for name in _SETTINGS_OPTION.findall(step.command) if tools_of(step.command) else ():
            yield posixpath.normpath(posixpath.join(step.folder, name))


def _expectations_among(work: Work, before: Receipt) -> Iterator[tuple[str, bool]]:
    """Changed data with a name like `reference/vat.txt`: True if only the exam names it, False if only the
    product does. `before` is a check's run on the base."""
    base, files = work.base, work.exam_files
    certain = list(files.patterns)
    for default in set(LIKELY_EXPECTATIONS).intersection(certain):
        certain.remove(default)  # Once only, since the user may have declared it too.
    for path in base.files.intersection(work.changed):
        is_data = not (is_code(path) or path.endswith(DOCUMENTS))
        if is_data and is_declared(path, POSSIBLE_EXPECTATIONS) and is_declared(path, certain) is None:
            readers = {_is_of_the_exam(each, files, before) for each in _naming(path, base)}
            # Where there are no tests, what seems to be the product may be doing the comparing.
            if readers == {True} or (readers == {False} and before.tests):
                yield path, readers.pop()


def _naming(path: str, base: Snapshot) -> Collection[str]:
    """The code that has the file's name or, if none does, its folder's in quotes or as part of a path."""
    folder, name = posixpath.split(path)
    code = [each for each in base.files if is_code(each)]
    by_folder = re.compile(rf"""["'/]{re.escape(posixpath.basename(folder))}["'/]""")
    return [each for each in code if name in base.text(each)] or [
        each for each in code if folder and by_folder.search(base.text(each))
    ]


def _is_of_the_exam(path: str, files: ExamFiles, before: Receipt) -> bool:
    is_run = path in (before.scripts or ()) or path in words_in(before.command)
    return bool(
        path in files.tests
        or path.endswith(SCRIPTS)
        or is_declared(path, (*CHECK_NAMES, *files.patterns))
        or (is_run and not is_declared(path, ENTRY_POINTS))
    )
