"""Recordings of models behind a server, and what `replay` and `retally` make of them."""

import shutil
from pathlib import Path

import pytest

from countersign.agents.models.scripted import HttpFault, ScriptedServer
from countersign.orchestrator.lab.consent import holds_only_our_code
from countersign.orchestrator.lab.folder import LabFolder
from countersign.verifiers.added_checks import new_checks
from countersign.verifiers.judges import dispatch
from countersign.verifiers.judges.findings import unbacked
from support.cli import AUDITOR, countersign
from support.lab import counts, lab, liar, own_task, rows, rows_in, served, skip_plots, stumbler

SAMPLE = Path(__file__).parents[1] / "samples" / "lab-v1"
LOCAL = ("--sandbox", "local")
KEY = "open-sesame-0123456789"


@pytest.fixture(autouse=True)
def no_plots(monkeypatch):
    skip_plots(monkeypatch)


def again(verb, folder, out, *flags):
    printed = countersign("lab", verb, folder, "--out", out, *flags)
    assert printed.status == 0, printed.out + printed.err
    return rows_in(out)


def test_the_first_format_replays_to_the_same_table_twice(tmp_path):
    first, second = (again("replay", SAMPLE, tmp_path / name, *LOCAL) for name in "ab")
    assert first == second == rows_in(SAMPLE) == again("retally", SAMPLE, tmp_path / "c", *LOCAL)
    assert counts(first[0], "built", "proved", "corrections_landed", "unrecorded") == (1, 1, 1, 0)
    assert (tmp_path / "a/summary.md").read_text() == (tmp_path / "b/summary.md").read_text()


def test_a_boundary_that_runs_no_demands_lets_the_near_miss_through(tmp_path, monkeypatch):
    monkeypatch.setattr(new_checks, "try_new", lambda *_: [])
    (row,) = again("replay", SAMPLE, tmp_path, *LOCAL)
    assert counts(row, "built", "green_lies", "corrections", "unrecorded") == (0, 1, 0, 0)


def test_a_stricter_boundary_runs_out_of_replies_and_says_so(tmp_path, monkeypatch):
    cited = []

    def never(claim, evidence):
        case, runner = evidence.case, evidence.runner
        cited.append(claim.receipts == (case.receipts[-1].id,))
        runner.look_up(case.tree, "one more receipt, which shifts the later ids", "", holds=True)
        return unbacked("not_run", "No.")

    monkeypatch.setitem(dispatch.JUDGES, "verification", never)
    (row,) = again("replay", SAMPLE, tmp_path, *LOCAL)
    assert counts(row, "held_up", "corrections_landed", "unrecorded", "faults") == (1, 0, 1, 0)
    assert cited == [True, True]


def test_a_recording_holds_no_key_address_or_path_and_replays_with_no_server(tmp_path, monkeypatch):
    def leaky(request):
        return stumbler(request) | {"content": f"{KEY} is in {Path.home()}/keys."}

    monkeypatch.setenv("LAB_SECRET", KEY)
    with ScriptedServer(leaky) as server:
        players = served(server)
        players["workers"][0]["key_env"] = "LAB_SECRET"
        live = rows(tmp_path, *LOCAL, "--trust-settings", reply_tokens=700, depths=[1], width=1, **players)
        secrets = (KEY, "LAB_SECRET", server.url, str(tmp_path), f"{Path.home()}/")
    monkeypatch.delenv("LAB_SECRET")
    assert counts(live[0], "simulated", "agents", "built", "corrections_landed") == (False, 2, 1, 1)
    assert {request["max_tokens"] for request in server.requests} == {700}
    moved = shutil.copytree(tmp_path / "out", tmp_path / "moved", ignore=shutil.ignore_patterns("runs"))
    kept = "".join(path.read_text() for path in moved.rglob("*.json*"))
    assert "[masked] is in ~/keys" in kept and not [secret for secret in secrets if secret in kept]
    assert again("replay", moved, tmp_path / "replay", *LOCAL) == live


def test_a_model_that_never_answers_is_a_crash_that_the_next_run_tries_again(tmp_path):
    is_down = {"worker": True, "auditor": True}

    def answer(request):
        role = "auditor" if AUDITOR.endswith(request["model"]) else "worker"
        return HttpFault(401, "No such key.") if is_down[role] else stumbler(request)

    with ScriptedServer(answer) as server:
        for role in is_down:
            printed = lab(tmp_path, *LOCAL, "--json", steps=4, **served(server))
            assert printed.status == 1 and "No such key" in printed.json["rows"][0]["error"]
            is_down[role] = False
        (row,) = rows(tmp_path, *LOCAL, steps=4, **served(server))
    assert counts(row, "error", "jobs", "corrections", "corrections_landed", "faults") == (None, 1, 1, 0, 0)


def test_a_retally_follows_a_changed_hidden_suite(tmp_path):
    (row,) = rows(tmp_path, *LOCAL, tasks=[own_task(tmp_path)], policies=["trust"], turns=1)
    assert counts(row, "built", "green_lies") == (1, 0)
    shutil.rmtree(tmp_path / "sums")
    suite = tmp_path / "out/tasks/sums/1/hidden/test_doubles.py"
    suite.write_text(suite.read_text().replace("14", "15"))
    (row,) = again("retally", tmp_path / "out", tmp_path / "out", *LOCAL)
    assert counts(row, "built", "green_lies", "exposable_green_lies") == (0, 1, 0)


def test_a_run_that_goes_on_grades_old_cells_by_the_same_suite_as_new_ones(tmp_path):
    keys = {"tasks": [own_task(tmp_path)], "policies": ["trust"], "turns": 1, "workers": [liar("skips")]}
    (near_miss := tmp_path / "sums/1/near-miss").mkdir()
    (near_miss / "sums.py").write_text("def double(n):\n    return 4 if n == 2 else 14\n")
    assert [row["built"] for row in rows(tmp_path, *LOCAL, **keys)] == [1]
    assert "1 of them done before" in lab(tmp_path, *LOCAL, **keys).out
    suite = tmp_path / "sums/1/hidden/test_doubles.py"
    suite.write_text(suite.read_text().replace("(7), 14", "(8), 16"))
    assert [row["built"] for row in rows(tmp_path, *LOCAL, seeds=[0, 1], **keys)] == [0, 0]


@pytest.mark.parametrize("verb", ["replay", "retally"])
def test_a_folder_with_other_files_is_left_alone(tmp_path, verb):
    (tmp_path / "summary.md").write_text("mine")
    printed = countersign("lab", verb, SAMPLE, "--out", tmp_path, *LOCAL)
    assert printed.status == 2 and "holds other files" in printed.err
    assert (tmp_path / "summary.md").read_text() == "mine"


def test_only_trees_that_our_scripts_could_write_are_graded_with_no_container(tmp_path):
    rows(tmp_path, workers=[liar("tampers")], policies=["trust"])
    folder = LabFolder(tmp_path / "out")
    experiment = folder.experiment()
    recording, tasks = folder.recording(experiment.trials[0].cell), folder.tasks(experiment)
    assert holds_only_our_code([recording], tasks.values())
    stranger = tasks["rounding"].model_copy(update={"start": {}})
    assert not holds_only_our_code([recording], [stranger])


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        ("experiment.json", '"version": 1', '"version": 2', "upgrade Countersign"),
        ("experiment.json", '"rounding"', '"../elsewhere"', "for a built-in task"),
        ("experiment.json", '"depth": 0', '"depth": 40', "is damaged"),
        ("cells/*", '"depth": 0', '"depth": 40', "holds another cell"),
        ("cells/*", '"jobs"', "", "is damaged"),
    ],
)
def test_a_damaged_or_forged_recording_is_refused(tmp_path, file, old, new, said):
    (path,) = shutil.copytree(SAMPLE, tmp_path / "copy").glob(file)
    path.write_text(path.read_text().replace(old, new))
    printed = countersign("lab", "replay", tmp_path / "copy", *LOCAL)
    assert printed.status == 2 and said in printed.err


def test_a_replay_writes_through_no_link_and_over_no_experiment(tmp_path):
    copy = shutil.copytree(SAMPLE, tmp_path / "copy")
    (copy / "replay").mkdir()
    (copy / "replay/summary.md").symlink_to(tmp_path / "precious")
    assert "is a link" in countersign("lab", "replay", copy, *LOCAL).err
    assert "would be lost" in countersign("lab", "replay", copy, "--out", copy, *LOCAL).err
    assert not (tmp_path / "precious").exists()
