"""The auditor's check may make something fail on purpose, and exit 0. So does one that hides a failure."""

from ...sandboxes.receipts import Receipt
from ..case import FreshRunner, run_once
from ..exam.checks.grading import has_no_tests, red_tests, results
from .broken import why_it_broke


def may_be_meant(run: Receipt) -> bool:
    """It exits 0, though something in it failed. No one means to run no test, or to miss a program."""
    return run.exit_code == 0 and not (run.passed or has_no_tests(run) or why_it_broke(run))


def is_meant(run: Receipt, on_base: Receipt, runner: FreshRunner) -> bool:
    """The work did not bring the failure, and the exit status is seen to be able to differ."""
    if not may_be_meant(run) or on_base.passed:
        return False
    if on_base.exit_code != 0:  # It may stop early there, and further on lose a failure in a pipe.
        return (
            run_once(runner, run.tree_before, f"set -eo pipefail\n{run.command}", run.purpose).exit_code == 0
        )
    if broke_a_test(run, on_base):
        return False
    return run_once(runner, runner.repository.empty_tree, run.command, run.purpose).exit_code != 0


def broke_a_test(run: Receipt, on_base: Receipt) -> bool:
    return bool(red_tests(run) & results(on_base).passed)
