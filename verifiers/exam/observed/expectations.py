"""Tell what a check compares with from the product's own data, by who on the base names the file."""

import posixpath
import re
from collections.abc import Collection, Iterator

from ....sandboxes.receipts import Receipt
from ..files.declared import (
    CHECK_NAMES,
    ENTRY_POINTS,
    LIKELY_EXPECTATIONS,
    POSSIBLE_EXPECTATIONS,
    is_declared,
)
from ..files.roles import ExamFiles, words_in
from ..files.snapshot import DOCUMENTS, SCRIPTS, Snapshot, is_code
from ..files.work import Work


def expectations_among(work: Work, before: Receipt) -> Iterator[tuple[str, bool]]:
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
