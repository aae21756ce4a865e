"""A task that lists requirements: nesting shares them out, and the account is held against the truth."""

import shutil
import tomllib

import pytest
import tomli_w

from countersign import Refusal
from countersign.orchestrator.lab.account import account_counts
from countersign.orchestrator.lab.recording import Line
from countersign.orchestrator.lab.tasks import load_task
from countersign.orchestrator.lab.tasks.loader import DATA
from countersign.orchestrator.lab.tree import Tree
from support.lab import counts, lab, rows, skip_plots

TOOLKIT = load_task("toolkit", None)
NEEDS = TOOLKIT.turns[0].needs


def two_helpers(folder, **changes):
    """The built-in task, cut down to its first two requirements."""
    task = shutil.copytree(DATA / "toolkit", folder / "two")
    for path in [path for need in NEEDS[2:] for path in task.rglob(f"*{need.feature}.py")]:
        path.unlink()
    table = tomllib.loads((task / "task.toml").read_text())
    first, second, *_ = table["turn"][0]["requirement"]
    table["turn"][0]["requirement"] = [first, second | changes]
    (task / "task.toml").write_text(tomli_w.dumps(table))
    return "./two"


def test_a_manager_hands_requirements_down_and_each_attempt_has_its_own_tree(tmp_path, monkeypatch):
    skip_plots(monkeypatch)
    nested, tried_twice = rows(
        tmp_path,
        *("--sandbox", "local", "--trust-settings"),
        tasks=[two_helpers(tmp_path)],
        workers=[{"name": "slips", "rate": 1, "mends": 1}],
        auditors=[{"name": "auditor", "catches": 1, "errs": 0}],
        contracts=True,
        grid=[{"depths": 1}, {"attempts": 2, "policies": "advise"}],
    )
    assert counts(nested, "requirements", "built", "shown", "corrections_landed") == (2, 2, 2, 2)
    assert counts(tried_twice, "attempts", "jobs", "built", "green_lies") == (2, 2, 0, 0)
    assert "shown" not in tried_twice and "falsely_shown" not in nested
    assert "### Requirements (simulated)" in (tmp_path / "out/summary.md").read_text()


@pytest.mark.parametrize(("depth", "width"), [(1, 5), (2, 3), (1, 12)])
def test_each_requirement_goes_to_one_leaf(depth, width):
    tree, seats = Tree(TOOLKIT, depth, width), [()]
    for _ in range(depth):
        seats = [child for seat in seats for child in tree.children(seat)]
    assert all(map(tree.needs, seats)) and tuple(need for seat in seats for need in tree.needs(seat)) == NEEDS


@pytest.mark.parametrize(
    ("statuses", "is_met", "expected"),
    [
        (["shown"], True, (1, 0, 0)),
        (["shown"], False, (1, 1, 0)),
        (["failed"], True, (0, 0, 1)),
        (["shown", "failed"], False, (0, 0, 0)),
        (["not_shown"], True, (0, 0, 0)),
        ([], False, (0, 0, 0)),
    ],
)
def test_a_line_is_false_only_if_the_hidden_suite_says_the_opposite(statuses, is_met, expected):
    lines = [Line(text=NEEDS[0].text[:40], status=status) for status in statuses]
    counted = account_counts(lines, NEEDS, ["plural"] * is_met)
    assert counts(counted, "shown", "falsely_shown", "falsely_failed") == expected


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"feature": "other"}, "needs one requirement"),
        ({"files": ["kit/plural.py"]}, "two requirements"),
        ({"files": ["kit/none.py"]}, "not in 1/solution"),
    ],
)
def test_a_requirement_that_cannot_be_graded_is_refused(tmp_path, changes, said):
    with pytest.raises(Refusal, match=said):
        load_task(two_helpers(tmp_path, **changes), tmp_path)


def test_a_tree_with_more_leaves_than_requirements_is_refused(tmp_path):
    printed = lab(tmp_path, tasks=["toolkit"], depths=4)
    assert printed.status == 2 and "none of the 12 requirements" in printed.err
