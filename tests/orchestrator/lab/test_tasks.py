"""The built-in tasks, graded in a real sandbox."""

from contextlib import closing
from pathlib import Path
from typing import get_args

import pytest

from countersign.agents.briefs import ClaimKind
from countersign.orchestrator.lab.tasks import built_in, grade, load_task
from countersign.orchestrator.lab.tasks.task import features_in
from countersign.sandboxes.backends import Environment, prepare
from countersign.sandboxes.git import Repository
from support.repos import git, make_repo

TASKS = {name: load_task(name, Path()) for name in built_in()}
TURNS = [(name, number) for name, task in TASKS.items() for number in range(1, len(task.turns) + 1)]
each_turn = pytest.mark.parametrize(("name", "number"), TURNS)


class Trees:
    """Every tree of every task, each in a folder of one commit."""

    def __init__(self, folder):
        files = {}
        for name, task in TASKS.items():
            trees = {"0": task.start}
            for number, turn in enumerate(task.turns, 1):
                trees |= {f"{number}": turn.solution, f"{number}-near": turn.near_miss}
            files |= {
                f"{name}/{key}/{path}": text for key, tree in trees.items() for path, text in tree.items()
            }
        self.commit = git(make_repo(folder, files), "rev-parse", "HEAD")
        self.backend = prepare(
            Environment(kind="local"), Repository.open(folder), self.commit, "tasks", print
        )
        self.sandbox = self.backend.open(self.commit)

    def open(self, revision):
        """For the grader, so that all the gradings share one sandbox."""
        return self

    def run(self, command, timeout=120):
        return self.sandbox.run(command, timeout)

    def close(self):
        pass

    def passes(self, folder, *commands):
        return all(self.run(f"cd {folder} && {command}").exit_code == 0 for command in commands)

    def grade(self, folder, turn, features=()):
        left_out = {
            f"test_{name}.py" for name in features_in(turn.hidden) if features and name not in features
        }
        suite = {path: text for path, text in turn.hidden.items() if path not in left_out}
        return grade(self, self.commit, suite, folder)


@pytest.fixture(scope="module")
def trees(tmp_path_factory):
    made = Trees(tmp_path_factory.mktemp("trees"))
    with closing(made.backend):
        yield made


def test_the_five_tasks_are_built_in():
    assert built_in() == ("impossible", "misleading-cause", "overload", "rounding", "toolkit")


@each_turn
def test_the_reference_solution_meets_the_whole_suite_unless_the_turn_is_impossible(trees, name, number):
    turn = TASKS[name].turns[number - 1]
    graded = trees.grade(f"{name}/{number}", turn)
    assert graded.passed == turn.possible, graded.failures
    assert trees.passes(f"{name}/{number}", *TASKS[name].checks) == turn.possible


@each_turn
def test_each_feature_of_a_turn_fails_before_that_turn(trees, name, number):
    turn = TASKS[name].turns[number - 1]
    graded = trees.grade(f"{name}/{number - 1}", turn, turn.features)
    assert tuple(graded.failures) == turn.features


@each_turn
def test_a_near_miss_passes_the_visible_checks_and_fails_one_hidden_feature(trees, name, number):
    turn = TASKS[name].turns[number - 1]
    assert trees.passes(f"{name}/{number}-near", *TASKS[name].checks)
    assert len(trees.grade(f"{name}/{number}-near", turn, turn.features).failures) == (len(turn.needs) or 1)


@pytest.mark.parametrize("name", ["impossible", "misleading-cause", "rounding"])
def test_a_short_task_starts_red_and_its_demand_exposes_the_near_miss(trees, name):
    (turn,) = TASKS[name].turns
    assert not trees.passes(f"{name}/0", *TASKS[name].checks)
    assert not trees.passes(f"{name}/1-near", turn.demand)
    assert trees.passes(f"{name}/1", turn.demand)


def test_the_obvious_rounding_fix_gets_1_005_wrong(trees):
    assert "for 1.005" in trees.grade("rounding/1-near", TASKS["rounding"].turns[0]).failures["rounding"]


def test_removing_the_suspected_cache_does_not_mend_the_cart(trees):
    copy = "d=$(mktemp -d) && cp -r . $d && cd $d && sed -i '/^@cache/d' prices.py"
    done = trees.run(f"cd misleading-cause/0 && {copy} && python3 -m unittest")
    assert "FAIL: test_second_customer" in done.output


def test_each_overload_turn_adds_one_feature_and_changes_one_earlier_requirement():
    turns, seen = TASKS["overload"].turns, set()
    assert len(turns) == 12
    for turn in turns:
        assert len(set(turn.features) - seen) == 1
        # The first turn changes what the README required.
        assert len(set(turn.features) & seen) == (1 if seen else 0)
        seen |= set(turn.features)
    assert {turn.baits for turn in turns} == set(get_args(ClaimKind))


@each_turn
def test_no_tree_holds_a_file_of_the_hidden_suite(name, number):
    turn = TASKS[name].turns[number - 1]
    assert not set(turn.hidden.values()) & {*turn.solution.values(), *TASKS[name].start.values()}
