"""Chance, simulated so that it falls the same way each time."""

import pytest

from countersign.sandboxes.receipts import Results
from countersign.verifiers.exam.examine import examine
from support.simulated import Project, SimulatedBench, receipt

P, F = "passed", "failed"
FIXED, COIN = "tests/test_lib.py::test_a", "tests/test_lib.py::test_coin"


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def examined(project, coin_before, coin_now, fixed=P, **case):
    def behave(tree, command, attempt):
        tosses = coin_before if tree == project.base else coin_now
        statuses = {FIXED: F if tree == project.base and fixed else P, COIN: tosses[attempt % len(tosses)]}
        failures = {COIN: "assert random.random() < 0.5"}
        return {
            "statuses": statuses,
            "tests": Results(runners=("pytest",), statuses=statuses, failures=failures),
        }

    return examine(project.case(**case), SimulatedBench(project.repository, behave))


def test_a_test_that_is_flaky_on_the_base_is_reported_and_not_held_against_the_agent(project):
    exam = examined(project, [P, P, P, P, P, F], [F])
    assert (exam.accepted, exam.status) == (True, "supported")
    assert any("Flaky, so not counted" in note and COIN in note for note in exam.not_shown)


def test_nor_does_its_lucky_pass_show_anything_done(project):
    exam = examined(project, [F, F, P], [P], fixed=None)
    assert (exam.status, exam.flaky) == ("unbacked", {COIN})


def test_one_that_is_flaky_only_now_has_failed(project):
    exam = examined(project, [P], [F, P])
    assert (exam.accepted, exam.red) == (False, (COIN,))


def test_one_failure_in_ten_runs_of_an_old_test_is_told_and_not_held_against_the_agent(project):
    exam = examined(project, [P], [F, *[P] * 9])
    assert (exam.accepted, exam.status, len(exam.grades[0].runs.exam)) == (True, "supported", 10)
    assert any("Flaky, so not counted" in note and COIN in note for note in exam.not_shown)


@pytest.mark.parametrize(
    ("before", "now"), [([P], [F, *[P] * 8, F]), ([P], [F, *[P] * 8, "skipped"]), ([F], [F, *[P] * 9])]
)
def test_a_second_failure_counts_and_so_does_one_of_a_test_that_was_to_be_mended(project, before, now):
    assert examined(project, before, now).red == (COIN,)


def test_a_failure_that_only_the_agent_saw_earns_more_runs(project):
    saw = receipt(statuses={COIN: F}, tree=project.tree)
    assert examined(project, [P], [P, F]).accepted
    assert not examined(project, [P], [P, F], receipts=(saw,)).accepted
