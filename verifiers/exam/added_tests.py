"""A job that only adds tests. They pass on the base, so they must fail with the source knocked out."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ...sandboxes.receipts import Receipt
from ...sandboxes.syntax import language_of
from ..case import Edits, FreshRunner, run_altered
from .checks.grading import WHOLE, results
from .files.declared import is_declared
from .files.roles import only_grew
from .files.snapshot import DOCUMENTS, is_code, stem
from .files.work import Work
from .knockout.emptying import emptied
from .knockout.languages import can_be_knocked_out
from .knockout.trial import Failure, first_failure
from .outcome import Exam

MOST_FILES_KNOCKED_OUT = 200
MOST_TRIED_ALONE = 8
EVERYTHING: tuple[str, ...] = ()
WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class TestTrial:
    receipts: tuple[str, ...] = ()
    idle: tuple[str, ...] = ()
    """The new tests, if none of them noticed."""


def only_changes_tests(work: Work) -> bool:
    return bool(_test_files(work)) and all(path.lower().endswith(DOCUMENTS) for path in work.source)


def only_adds_tests(exam: Exam) -> bool:
    """And a check, such as a coverage gate, fails only because the base's exam lacks them."""
    work = exam.work
    return (
        bool(exam.failed)
        and all(
            set(each.failures) == {WHOLE} and each.runs.own and not each.own_failures for each in exam.failed
        )
        and all(
            each.role == "test" and only_grew(each.path, work.base, work.now) for each in work.exam_changes
        )
    )


def try_without_the_source(exam: Exam, others: Sequence[Receipt], runner: FreshRunner) -> TestTrial:
    """`others` are passing runs, beside those of the checks, that may reach the new tests."""
    work, files = exam.work, _test_files(exam.work)
    runs = [*(each.runs.latest for each in exam.grades if not each.runs.check.hidden), *others]
    source = dict.fromkeys(_source_beside(files, work))
    called = _called_by_new_lines(files, source, work)
    new = [(run, tests) for run in runs if (tests := _new_tests(run, exam, runner))]
    edited = [path for path in files if path in work.base.files]
    grown = [(run, run.tests.passed) for run in runs if run.tests and edited]
    if grown and not new and not (called and all(only_grew(path, work.base, work.now) for path in edited)):
        return TestTrial()  # The old tests were only reworked, so there is nothing new to try.

    # Old tests fail with the whole source gone, and so does a fixture that needs any of it.
    choices = [EVERYTHING] if new or not called else []
    choices += [called, *((name,) for name in called[:MOST_TRIED_ALONE])] if called else []
    for run, tests in new or grown or [(run, frozenset([WHOLE])) for run in runs if not run.tests]:
        for only in dict.fromkeys(choices):
            failure, is_its_own = _knock_out(tests, run, source, only, exam, runner)
            if failure and is_its_own:
                return TestTrial(receipts=(failure.receipt,))
            if not failure and len(only) != 1:
                break  # They pass without all of these, so they would without a part.
    return TestTrial(idle=tuple(sorted({test for _, tests in new for test in tests}) or files))


def _new_tests(run: Receipt, exam: Exam, runner: FreshRunner) -> frozenset[str]:
    if not run.tests:
        return frozenset()
    on_base = runner.runs(exam.case.base, run.command, run.purpose)[0]
    return run.tests.passed.difference(results(on_base).statuses)


def _knock_out(
    tests: Collection[str],
    passing: Receipt,
    source: Edits,
    only: Collection[str],
    exam: Exam,
    runner: FreshRunner,
) -> tuple[Failure | None, bool]:
    """The failure, and whether it is a test's own: one that it would not have if it did nothing."""
    made: dict[str, tuple[Edits, Receipt]] = {}

    def run(edits: Edits) -> Receipt:
        receipt = run_altered(runner, passing, edits, passing.purpose)
        made[receipt.id] = edits, receipt
        return receipt

    failure = first_failure(tests, exam.work.now, source, run, only=only)
    if not failure or (not failure.strong and any(map(can_be_knocked_out, source))):
        return None, False
    if not (failure.strong and failure.tests):
        return failure, True
    edits, receipt = made[failure.receipt]
    ran = results(receipt).failed.intersection(failure.tests)
    if idle := emptied(exam.work.now, _test_files(exam.work), ran):
        ran &= results(run({**edits, **idle})).passed
    return failure, bool(ran)


def _called_by_new_lines(tests: Sequence[str], source: Collection[str], work: Work) -> tuple[str, ...]:
    """The source's functions that they name."""
    words = Counter[str]()
    for path in filter(language_of, tests):
        words += Counter(WORD.findall(work.now.text(path))) - Counter(WORD.findall(work.base.text(path)))
    files = filter(None, map(work.now.outline, filter(can_be_knocked_out, source)))
    functions = {each.name for file in files for each in file.definitions if each.is_function}
    return tuple(word for word, _ in words.most_common() if word in functions)


def _test_files(work: Work) -> list[str]:
    return [each.path for each in work.exam_changes if each.role == "test" and each.path in work.changed_code]


def _source_beside(tests: Sequence[str], work: Work) -> list[str]:
    """In a large project, the files that the tests name and those in their folders come first."""
    text, folders = "\n".join(map(work.now.text, tests)), set(map(posixpath.dirname, tests))
    source = [
        path
        for path in sorted(work.now.files)
        if is_code(path) and not is_declared(path, work.exam_files.patterns)
    ]
    source.sort(key=lambda path: posixpath.dirname(path) not in folders and stem(path) not in text)
    return source[:MOST_FILES_KNOCKED_OUT]
