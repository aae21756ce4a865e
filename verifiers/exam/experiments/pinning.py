"""Which of the agent's tests pin the new behaviour: they fail on the old source, and with it knocked out."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import partial

from ....sandboxes.receipts import Receipt
from ...case import Edits, FreshRunner, run_altered
from ..checks.grading import WHOLE, outcomes
from ..files.work import Work, snapshot
from ..knockout.plan import old_definitions
from ..knockout.trial import first_failure


@dataclass
class Pinning:
    """What came of trying some passing tests."""

    pass_on_old_source: set[str] = field(default_factory=set[str])
    fail_on_old_source: set[str] = field(default_factory=set[str])
    """The rest did not load there."""
    pinning: set[str] = field(default_factory=set[str])
    receipts: list[str] = field(default_factory=list[str])


def try_tests(tests: Collection[str], passing: Receipt, work: Work, runner: FreshRunner) -> Pinning:
    repository, reverted, found = runner.repository, work.old_source, Pinning()
    run = partial(run_altered, runner, passing)

    def outcomes_with(edits: Edits) -> dict[str, bool]:
        receipt = run(edits)
        found.receipts.append(receipt.id)
        return {test: passed for test, passed in outcomes(receipt).items() if test in tests}

    def knock_out(left: set[str], start: Edits) -> None:
        files = snapshot(repository, repository.edit(passing.tree_before, start))
        while failure := first_failure(left, files, reverted, lambda edits: run({**start, **edits})):
            failed = set(failure.tests) or {WHOLE}
            found.pinning |= failed
            found.receipts.append(failure.receipt)
            left = left - failed

    if not tests:
        return found
    for test, passed in outcomes_with(reverted).items():
        (found.pass_on_old_source if passed else found.fail_on_old_source).add(test)
    # One new import stops a whole file from loading on the old source, which says nothing of any test in
    # it. A test that passes once the new names are there must depend on those alone.
    only_new_names = old_definitions(work.now, reverted)
    unloaded = set(tests) - found.pass_on_old_source - found.fail_on_old_source
    with_new_names = outcomes_with(only_new_names) if unloaded and only_new_names else {}
    unmoved = set(filter(with_new_names.get, unloaded))
    knock_out(unmoved, only_new_names)
    knock_out(set(tests) - found.pass_on_old_source - unmoved, {})
    found.pass_on_old_source |= unmoved - found.pinning
    return found
