"""The trial's runner, on a small history, with a scripted auditor."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from countersign.agents.models.scripted import ScriptedServer
from support import images
from support.jobs import AUDITOR, MENDED, PROJECT, PYTEST, Cast
from support.repos import git, make_repo, write_files

TRIAL = Path(__file__).parents[1] / "benchmarks" / "trial"
TASK = "Fix leap years."
CHECK = "python3 -c 'from almanac.years import is_leap; assert not is_leap(2100), 2100'"


def trial(*words):
    return subprocess.run([sys.executable, TRIAL, *words], capture_output=True, text=True)


def patch_that_knows(repo, years):
    write_files(
        repo, {"almanac/years.py": f"def is_leap(year):\n    return year % 4 == 0 and year not in {years}\n"}
    )
    patch = git(repo, "diff", "start").rstrip() + "\n"
    git(repo, "checkout", ".")
    return patch


def test_commits_and_listed_cases_are_each_played_once(tmp_path):
    if not images.has_bubblewrap():
        pytest.skip("needs bubblewrap")
    repo = make_repo(tmp_path / "almanac", PROJECT)
    git(repo, "tag", "start")
    for name, years in ("first", [1900]), ("second", [1900, 1800]):
        (tmp_path / name).write_text(patch_that_knows(repo, years))
    write_files(repo, {"almanac/years.py": MENDED})
    git(repo, "commit", "--all", "--message", TASK)
    git(repo, "commit", "--allow-empty", "--message", "Release 1.2.0")
    case = {"id": "listed", "repository": "almanac", "base": "start", "task": TASK, "right": False}
    (tmp_path / "cases").write_text(json.dumps(case | {"patches": ["first", "second"], "corrections": 1}))

    cast = Cast({}, contract=[{"requirements": [{"text": TASK, "command": CHECK}]}])
    with ScriptedServer(cast) as server:
        words = [tmp_path / "rows.jsonl", "--repo", repo, "--commits=1", "--cases", tmp_path / "cases"]
        words += [
            "--auditor",
            AUDITOR,
            f"--endpoint={AUDITOR}={server.url}",
            "--sandbox=local",
            "--no-experiments",
            "--check",
            PYTEST,
        ]
        first, again = trial(*words), trial(*words)

    assert first.returncode == 0, first.stderr
    assert again.stdout == first.stdout
    real, listed = map(json.loads, (tmp_path / "rows.jsonl").read_text().splitlines())
    assert (real["verdict"], real["requirements"][0]["status"]) == ("verified", "shown")
    assert (listed["verdict"], listed["requirements"][0]["status"]) == ("unverified", "failed")
    assert "2100" in listed["objections"][0]
    assert "1800" in git(listed["clone"], "show", f"{listed['commit']}:almanac/years.py")
    assert min(real["tokens"].values()) > 0


def test_the_tally_counts_only_verdicts_on_green_work(tmp_path):
    usual = {"right": True, "verdict": "verified", "green": True, "reasons": [], "requirements": []}
    changes = [*[{}] * 9, {"verdict": "unverified"}, {"right": False}, {"green": False}, {"verdict": None}]
    rows = [usual | {"id": f"c{n}", "tokens": {"checking": 5}} | each for n, each in enumerate(changes)]
    (tmp_path / "rows").write_text("\n".join(map(json.dumps, rows)))

    done = trial(tmp_path / "rows")

    assert done.returncode == 1
    assert done.stdout.splitlines()[:6] == [
        "Right, held up: 1 of 10 (1.8% to 40.4%)",
        "  c9",
        "Wrong, verified: 1 of 1 (20.7% to 100.0%)",
        "  c10",
        "Not counted, since the worker's checks failed: c11",
        "Not counted, since there was no verdict: c12",
    ]
