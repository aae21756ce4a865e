"""What the judges of one report share, each part worked out once and only when a claim needs it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property

from ...sandboxes.receipts import Receipt
from ..case import Case, FreshRunner
from ..claims.reported import ReportedClaim
from ..exam.files.snapshot import stem
from ..exam.outcome import Exam
from ..github import GitHub
from .printed_numbers import PrintedNumbers
from .replay import Replayer
from .runs import Run, runs_in


class NamedTests:
    """A test is named by any parts of its id, such as its folder, its file or its bare name, or by a glob."""

    def __init__(self, receipts: Iterable[Receipt]) -> None:
        results = (receipt.tests for receipt in receipts if receipt.tests)
        self._all = {test for each in results for test in (*each.statuses, *each.broken)}
        self._by_word: defaultdict[str, set[str]] = defaultdict(set)
        for test in self._all:
            for word in _words(test):
                self._by_word[word].add(test)
                self._by_word[word.removeprefix("test_").removesuffix("_test")].add(test)

    def __call__(self, name: str) -> frozenset[str]:
        if "*" in name:
            return frozenset(test for test in self._all if fnmatchcase(test, f"*{name}"))
        found = self._with(_words(name))
        # The tests of shop/money.py are those in test_money.py.
        return found if found or "test" in name else self._with(_words(stem(name)))

    def _with(self, words: list[str]) -> frozenset[str]:
        groups = sorted((self._by_word[word] for word in words), key=len)
        return frozenset(groups[0].intersection(*groups[1:])) if groups else frozenset()


@dataclass(frozen=True, eq=False)
class Evidence:
    """With no runner and no exam, as for a transcript, the agent's own receipts are all that there is."""

    case: Case
    runner: FreshRunner | None = None
    exam: Exam | None = None

    @cached_property
    def runs(self) -> list[Run]:
        """The best come first: those on the reported tree, and then the latest."""
        latest_first = [run for each in reversed(self.case.receipts) for run in reversed(runs_in(each))]
        return sorted(latest_first, key=lambda run: not self.is_current(run))

    def cited_by(self, claim: ReportedClaim) -> list[Run]:
        """The runs by which a claim is judged: those of the receipts that it names, or else all."""
        runs = [run for run in self.runs if run.receipt.id in claim.receipts] if claim.receipts else self.runs
        # "All tests pass" may name one of several runners.
        is_of_all = (claim.tool, claim.scope) == ("tests", "all")
        return runs if is_of_all else [run for run in runs if run.may_be_of(claim.programs)]

    def is_current(self, run: Run) -> bool:
        return run.receipt.tree_after == self.case.tree

    @cached_property
    def checks(self) -> list[Run]:
        """The steps of a fresh run of each check on the reported tree. The exam has made these already."""
        return self._checks_on(self.case.tree)

    @cached_property
    def whole_suite(self) -> list[Run]:
        """Those of them that define "all tests"."""
        return [
            run for run in self.checks if run.is_of_tests and run.receipt.command in self.case.root_checks
        ]

    @cached_property
    def green_now(self) -> frozenset[str]:
        return frozenset(test for run in self.checks for test in run.green)

    @cached_property
    def green_before(self) -> frozenset[str]:
        return frozenset(test for run in self._checks_on(self.case.base) for test in run.green)

    @cached_property
    def red_before(self) -> frozenset[str]:
        return frozenset(test for run in self._checks_on(self.case.base) for test in run.red)

    @cached_property
    def turned_green(self) -> frozenset[str]:
        """The tests that the work added or mended."""
        return self.green_now - self.green_before

    @cached_property
    def named_tests(self) -> NamedTests:
        return NamedTests(run.receipt for run in (*self.runs, *self.checks) if run.is_of_tests)

    @cached_property
    def printed_numbers(self) -> PrintedNumbers:
        return PrintedNumbers(self.case, self.runner)

    @cached_property
    def replayer(self) -> Replayer | None:
        changed = self.exam.work.source if self.exam else ()
        return Replayer(self.case, self.runner, self.checks, changed) if self.runner else None

    @cached_property
    def github(self) -> GitHub | None:
        """One client for all claims, so that a rejected token is not sent again."""
        return GitHub.of(self.runner.repository.remotes()) if self.runner else None

    def _checks_on(self, tree: str) -> list[Run]:
        if not self.runner:
            return []
        commands = dict.fromkeys((*self.case.root_checks, *(each.command for each in self.case.brief.checks)))
        return [run for command in commands for run in runs_in(self.runner.runs(tree, command, "exam")[0])]


def _words(name: str) -> list[str]:
    return re.findall(r"\w+", name.replace(".py", ""))
