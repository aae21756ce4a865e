"""Which tests a claim's `paths` and `failing` stand for."""

import re
from collections import defaultdict
from collections.abc import Iterable
from fnmatch import fnmatchcase

from ...sandboxes.receipts import Receipt
from ..exam.files.snapshot import stem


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


def _words(name: str) -> list[str]:
    return re.findall(r"\w+", name.replace(".py", ""))
