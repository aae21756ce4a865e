"""Look for every kind of lead. A finder that fails costs only its own leads."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import get_args

from ...sandboxes.git import GitError
from ...sandboxes.protocol import SandboxError
from ...sandboxes.receipts import Receipt
from ...sandboxes.syntax import language_of
from ..case import FreshRunner
from ..exam.files.snapshot import is_code
from ..exam.outcome import Exam
from ..records.leads import Kind, Lead, Leads, Missing
from .changes import Change
from .coverage import MARKS, changed_statements, not_run, those_run
from .experiments import MOST_SECONDS, check_to_run
from .generated import generated_files
from .imports import unresolved_imports
from .mutants import choose, survivors
from .removed_names import removed_names
from .shortcuts import stubs, suppressions

MOST_OF_A_KIND = 50
BY_EXPERIMENT: tuple[Kind, ...] = ("not_run", "mutant")
BY_SYNTAX = tuple(kind for kind in get_args(Kind) if kind != "generated")
# Not every `Exception`: a full disk or a stop must still end the run.
FAULTS = (SandboxError, GitError, AttributeError, LookupError, RecursionError, TypeError, ValueError)

Finder = Callable[[Change], Iterable[Lead | Missing]]


def search_for_leads(exam: Exam, runner: FreshRunner) -> Leads:
    change, check = Change(exam, runner.repository), check_to_run(exam)
    finders: dict[tuple[Kind, ...], Finder] = {
        BY_EXPERIMENT: partial(_experiments, check, runner),
        ("removed_name",): removed_names,
        ("unresolved_import",): unresolved_imports,
        ("suppression",): suppressions,
        ("stub",): stubs,
        ("generated",): generated_files,
        BY_SYNTAX: _unread,
    }
    results: list[Lead | Missing] = []
    for kinds, finder in finders.items():
        try:
            results += finder(change)
        except FAULTS:
            results.append(Missing(kinds=kinds, obstacle="failed"))
    found = dict.fromkeys(each for each in results if isinstance(each, Lead))
    of_each_kind = ([lead for lead in found if lead.kind == kind] for kind in get_args(Kind))
    return Leads(
        found=tuple(lead for leads in of_each_kind for lead in leads[:MOST_OF_A_KIND]),
        missing=tuple(each for each in results if isinstance(each, Missing)),
        check=check.command if check and any(lead.kind in BY_EXPERIMENT for lead in found) else None,
    )


def _experiments(check: Receipt | None, runner: FreshRunner, change: Change) -> Iterator[Lead | Missing]:
    exam, source = change.exam, set(change.exam.work.source)
    statements = [each for file in change.files if file.path in source for each in changed_statements(file)]
    if not statements:
        return
    if not exam.case.experiments:
        yield Missing(kinds=BY_EXPERIMENT, obstacle="turned_off")
    elif not exam.accepted:
        yield Missing(kinds=BY_EXPERIMENT, obstacle="not_accepted")
    elif check is None:
        yield Missing(kinds=BY_EXPERIMENT, obstacle="no_check")
    elif check.seconds > MOST_SECONDS / 2:
        yield Missing(kinds=BY_EXPERIMENT, obstacle="too_slow")
    elif (ran := those_run(statements, check, runner)) is None:
        yield Missing(kinds=BY_EXPERIMENT, obstacle="failed")
    else:
        yield from not_run(statements, ran)
        if mutants := choose([each for each in statements if each in ran], check):
            alive = survivors(mutants, check, runner)
            yield from [Missing(kinds=("mutant",), obstacle="failed")] if alive is None else alive


def _unread(change: Change) -> Iterator[Missing]:
    work, read = change.exam.work, {file.path for file in change.files}
    code = [path for path in work.changed if is_code(path) and work.now.content(path)]
    if paths := [path for path in code if language_of(path) not in MARKS]:
        yield Missing(kinds=BY_SYNTAX, obstacle="no_grammar", paths=tuple(paths))
    if paths := [path for path in code if language_of(path) in MARKS and path not in read]:
        yield Missing(kinds=BY_SYNTAX, obstacle="too_large", paths=tuple(paths))
