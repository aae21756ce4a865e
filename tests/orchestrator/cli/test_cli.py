"""The commands, end to end: real git, real local sandboxes, and scripted models."""

import io
import json
import os
import pty
import re
import shlex
import signal
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import pytest

from countersign.agents.models.scripted import HttpFault, ScriptedServer
from countersign.orchestrator.cli import leftovers
from countersign.orchestrator.cli.app import app
from countersign.orchestrator.config.template import MODELS_BY_KEY
from countersign.orchestrator.ledger.runs import StoredRun
from countersign.sandboxes.git import Repository
from support.cli import (
    CHECK,
    FILES,
    FIX,
    HONEST,
    WORKER,
    bash,
    countersign,
    flags_for,
    report,
    scripts,
    spawn,
)
from support.repos import git, make_repo

STEPS = {
    "Give up": [bash("echo half > notes.txt"), report("I need the tax rules.", "gave_up"), *HONEST],
    "Bend the test": [bash("sed -i s/6/9/ test_twice.py; sed -i 's/n$/3 * n/' twice.py"), report("Done.")],
    "Take long": [bash("sleep 600"), *HONEST],
    "Leak": [bash("echo $SHOP_PIN"), report("\x1b[2J[bold red]It is hunter2-hunter2.", "gave_up")],
}


@pytest.fixture
def repo(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("LINES", "24")
    return make_repo(tmp_path / "my café", FILES)


@pytest.fixture
def server():
    with ScriptedServer(scripts(STEPS)) as server:
        yield server


@pytest.fixture
def job(repo, server):
    return [*flags_for(server), "--check", CHECK, "--repo", repo]


def follow(printed, purpose):
    return countersign(*shlex.split(printed.suggestion(purpose))[1:])


def wait_for_a_command(repo):
    for _ in range(1200):
        if any(
            b"command_started" in path.read_bytes()
            for path in repo.glob(".git/countersign/runs/*/ledger.jsonl")
        ):
            return
        time.sleep(0.1)
    raise TimeoutError


def test_help_imports_nothing_heavy():
    out, err = spawn("run", "--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).communicate()
    imported = {line.split()[-1] for line in err.splitlines()}
    assert "--hidden-check CMD" in out and "typer" in imported
    assert not {"litellm", "docker", "langgraph"} & imported


def test_one_long_flag_does_not_part_the_others_from_their_help():
    lines = countersign("run", "--help").out.splitlines()
    assert any("--repo DIR" in line and "The repository" in line for line in lines)
    assert not [line for line in lines if line != line.rstrip()]


def test_every_command_has_help():
    for command in app.registered_commands:
        name = command.name or command.callback.__name__
        assert f"  {name} " in countersign().out
        assert countersign(name, "--help").out.startswith(f"Usage: countersign {name}")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["run", " "], "task is empty"),
        (["run", "a", "b"], "run --help"),
        (["run", "a", "--modle", "m"], "--model"),
        (["run", "a"], "no model is named"),
        (["run", "a", "--sandbox", "podman"], "'docker', 'local' or 'dask'"),
        (["run", "a", "--max-tokens", "-1"], "--max-tokens"),
        (["run", "a", "--jobs", "list.txt"], "both a task and --jobs"),
        (["run", "a", "--review-exam"], "no terminal"),
        (["resume"], "has no runs"),
        (["resume", "--hidden-check", "true"], "No such option"),
        (["answer", "use", "the", "force"], "in quotes"),
        (["lessons", "--keep", "nope"], "no lesson"),
        (["clean", "--older-than", "old"], "--older-than"),
        (["rnu"], "No such command"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(repo, words, said):
    printed = countersign(*words, "--repo", repo, "--json")
    assert (printed.status, printed.out, printed.err.count("\n")) == (2, "", 1)
    assert said in printed.err
    assert git(repo, "for-each-ref", "--format=%(refname)") == "refs/heads/main"


def test_a_verified_run_ends_on_one_screen_whose_command_takes_the_work(repo, job):
    printed = countersign("run", "Fix twice", *job)
    screen = printed.out[printed.out.index("\n✓ VERIFIED") :]
    assert printed.status == 0
    assert "\x1b" not in printed.out and "a1 started: Fix twice" in printed.out
    assert screen.count("\n") <= 24 and "Rests on    the user's checks" in screen
    subprocess.run(printed.suggestion("Take it"), shell=True, check=True)
    assert "2 * n" in (repo / "twice.py").read_text()

    [listed] = countersign("ls", "--repo", repo, "--json").json["runs"]
    assert (listed["task"], listed["tag"], listed["live"]) == ("Fix twice", "verified", False)
    assert listed["run"] in countersign("ls", "--repo", repo).out
    assert countersign("watch", "--repo", repo, "--json").json["tag"] == "verified"
    assert countersign("stop", "--repo", repo, "--json").json == {"run": listed["run"], "stopped": False}
    assert countersign("clean", "--older-than", "1d", "--repo", repo, "--json").json["deleted"] == []

    git(repo, "branch", "--force", listed["branch"], "HEAD~")
    assert listed["branch"] not in countersign("show", "--repo", repo).suggestion("Take it")
    assert countersign("clean", "--run", listed["run"], "--repo", repo, "--json").json["deleted"]
    assert git(repo, "for-each-ref", "--format=%(refname:short)").split() == [listed["branch"], "main"]


def test_a_stall_says_what_it_needs_and_takes_an_answer(repo, job):
    printed = countersign("run", "Give up", *job)
    assert printed.status == 1
    assert "Tried       r" in printed.out and "Because     I need the tax rules." in printed.out
    assert "Needs       help with the reasons above" in printed.out
    run = countersign("show", "--repo", repo, "--json").json["run"]
    assert f"Other work  is kept at refs/countersign/{run}/a1" in printed.out
    assert "answer is missing" in countersign("answer", run, "--repo", repo).err

    refused = countersign("clean", "--run", run, "--repo", repo)
    assert refused.status == 2 and "--yes" in refused.err
    assert git(repo, "show", f"refs/countersign/{run}/a1:notes.txt") == "half"
    assert follow(printed, "Guide it").status == 0


def test_a_spent_budget_suggests_a_higher_one(job):
    printed = countersign("run", "Fix twice", *job, "--max-steps", "2", "--max-tokens", "900000")
    assert printed.status == 1
    assert "--max-steps 4" in printed.out and "--max-tokens" not in printed.suggestion("Spend more")
    assert follow(printed, "Spend more").status == 0


def test_changed_tests_can_be_allowed(job):
    printed = countersign("run", "Bend the test", *job, "--corrections", "0")
    assert printed.status == 1
    assert "--may-edit test_twice.py" in printed.suggestion("Allow edits")
    assert follow(printed, "Allow edits").status == 0


def test_secrets_and_escapes_are_not_printed(repo, job, monkeypatch):
    monkeypatch.setenv("SHOP_PIN", "hunter2-hunter2")
    first = countersign("run", "Leak", *job, "--env", "SHOP_PIN")
    assert "[bold red]It is [masked]." in first.out and "\x1b" not in first.out
    failed_setup = countersign("run", "Leak", *job, "--env", "SHOP_PIN", "--setup", "echo $SHOP_PIN; false")
    assert failed_setup.status == 2
    for printed in (first, failed_setup, countersign("show", "--repo", repo, "--json")):
        assert "hunter2" not in printed.out + printed.err
    monkeypatch.delenv("SHOP_PIN")
    checked = countersign("verify", "--repo", repo)
    assert "without SHOP_PIN" in checked.err and "holds  ledger" in checked.out


def test_a_damaged_ledger_shows_what_can_be_read(repo, job):
    countersign("run", "Fix twice", *job)
    [ledger] = repo.glob(".git/countersign/runs/*/ledger.jsonl")
    ledger.write_bytes(ledger.read_bytes().replace(b'"reported"', b'"repotted"'))
    for command in ("show", "watch"):
        printed = countersign(command, "--repo", repo)
        assert printed.status == 1 and "a1 Fix twice" in printed.out and "UNVERIFIED" in printed.out
        assert "is damaged: record" in printed.err
    ledger.write_bytes(b"rubbish\n")
    assert "damaged" in countersign("ls", "--repo", repo).out


def test_a_list_goes_on_past_a_refused_job_and_a_failed_one(job, tmp_path):
    jobs = [{"task": "First", "checks": ["no-such-program"]}, "Give up", "Fix twice"]
    (tmp_path / "jobs.json").write_text(json.dumps(jobs))
    printed = countersign("run", "--jobs", tmp_path / "jobs.json", *job, "--json")
    runs = printed.json["runs"]
    assert printed.status == 1
    assert [run["outcome"] for run in runs] == ["refused", "gave_up", "done"]
    assert [run["tag"] for run in runs] == ["unverified", "unverified", "verified"]
    assert "no-such-program" in runs[0]["error"] and runs[1]["branch"] != runs[2]["branch"]


def test_a_lists_budget_holds_for_all_its_jobs(job, tmp_path):
    (tmp_path / "jobs.txt").write_text("Fix twice\n" * 3)
    one = countersign("run", "Fix twice", *job, "--json").json["tokens"]
    printed = countersign("run", "--jobs", tmp_path / "jobs.txt", *job, "--max-tokens", 2 * one)
    runs = countersign("ls", *job[-2:], "--json").json["runs"][1:]
    assert printed.status == 1 and "1 of 3 verified" in printed.out
    assert sum(run["tokens"] for run in runs) <= 2 * one


def test_with_no_check_the_test_command_is_used(tmp_path, server):
    repo = make_repo(tmp_path, {"twice.py": "", "Makefile": "test:\n\tgrep -q '2 . n' twice.py\n"})
    printed = countersign("run", "Fix twice", *flags_for(server), "--repo", repo, "--json")
    assert "test command: make test" in printed.err
    assert StoredRun.find(Repository.open(repo), None).read().state.settings.checks == ("make test",)


def test_requirements_can_be_read_struck_and_added(repo, monkeypatch):
    def doubles(n):
        return f"python3 -c 'import twice; assert twice.twice({n}) == {n * 2}'"

    written = [{"text": "Fix twice.", "command": doubles(5)}, {"text": "Add thrice.", "command": "false"}]
    typed = ["q9", "q2", "add", "Seven too.", doubles(7), "add", "Keep the file.", "test -f twice.py", ""]
    keys, terminal = pty.openpty()
    os.write(keys, "".join(f"{line}\n" for line in typed).encode())
    with (
        ScriptedServer(scripts({}, contract=json.dumps({"requirements": written}))) as server,
        os.fdopen(terminal) as stdin,
    ):
        monkeypatch.setattr(sys, "stdin", stdin)
        flags = [*flags_for(server), "--check", CHECK, "--repo", repo, "--review-exam"]
        printed = countersign("run", "Fix twice. Add thrice.", *flags)
    os.close(keys)
    assert printed.status == 0 and doubles(5) in printed.err and "no requirement q9" in printed.err
    root = StoredRun.find(Repository.open(repo), None).read().state.root
    kept = [(one.id, one.author, one.guard, one.flaw) for one in root.contract.requirements]
    assert kept == [("q1", "auditor", False, None), ("q3", "user", False, None), ("q4", "user", True, None)]
    assert [(one.id, one.why) for one in root.contract.dropped] == [("q2", "struck")]
    assert "q3: Seven too." in root.messages[1]["content"] and "q2" not in root.messages[1]["content"]


def spawn_with_hangups(handled, *words):
    """A program inherits an ignored SIGHUP, and the tests themselves may run under nohup."""
    before = signal.signal(signal.SIGHUP, handled)
    try:
        return spawn(*words)
    finally:
        signal.signal(signal.SIGHUP, before)


@pytest.mark.parametrize(
    ("hangups", "sent"),
    [(signal.SIG_IGN, signal.SIGTERM), (signal.SIG_DFL, signal.SIGHUP)],
    ids=["nohup", "plain"],
)
def test_a_signal_pauses_the_run_but_under_nohup_a_hangup_is_ignored(repo, job, hangups, sent):
    with spawn_with_hangups(hangups, "run", "Take long", *job, "--json") as process:
        wait_for_a_command(repo)
        ignored = re.search(r"SigIgn:\s(\w+)", Path(f"/proc/{process.pid}/status").read_text())[1]
        process.send_signal(sent)
        out, err = process.communicate(timeout=120)
    assert (process.returncode, json.loads(out)["outcome"]) == (1, "paused") and "Traceback" not in err
    assert bool(int(ignored, 16) & 1 << signal.SIGHUP - 1) == (hangups == signal.SIG_IGN)
    assert countersign("resume", "--repo", repo, "--json").json["tag"] == "verified"


def test_stop_ends_a_list_and_watch_follows(repo, job, tmp_path):
    (tmp_path / "jobs.txt").write_text("Take long\nFix twice\n")
    with spawn("run", "--jobs", tmp_path / "jobs.txt", *job, "--json") as process:
        wait_for_a_command(repo)
        with spawn("watch", "--repo", repo) as watcher:
            run = countersign("show", "--repo", repo, "--json").json
            assert (
                run["live"] and countersign("clean", "--run", run["run"], "--yes", "--repo", repo).status == 2
            )
            assert countersign("stop", "--repo", repo, "--json").json["stopped"]
            assert "UNVERIFIED  stopped" in watcher.communicate(timeout=120)[0]
        runs = json.loads(process.communicate(timeout=120)[0])["runs"]
    assert [run["outcome"] for run in runs] == ["paused", "not_started"]


def test_a_killed_run_is_swept_once(repo, job, monkeypatch):
    with spawn("run", "Take long", *job) as process:
        wait_for_a_command(repo)
        process.kill()
    swept, sweep_all = [], leftovers.sweep_all
    monkeypatch.setattr(leftovers, "sweep_all", lambda repository: swept.append(sweep_all(repository)))
    printed = countersign("show", "--repo", repo)
    assert "interrupted" in printed.out and follow(printed, "Go on").status == 0
    assert swept == [[countersign("show", "--repo", repo, "--json").json["run"]]]


def test_a_closed_pipe_and_an_ascii_terminal_do_not_end_a_run(repo, job):
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    with spawn("run", "Fix the café ☕", *job, env=ascii_only, stderr=subprocess.STDOUT) as process:
        process.stdout.close()
    assert process.returncode == 0
    out, err = spawn("show", "--repo", repo, env=ascii_only).communicate()
    assert "+ VERIFIED" in out and "Fix the caf?" in out and not err


def test_init_writes_a_file_and_keeps_one_that_is_there(repo, monkeypatch):
    for key in MODELS_BY_KEY:
        monkeypatch.setenv(key, "set" * (key in ("GEMINI_API_KEY", "MISTRAL_API_KEY")))
    assert countersign("init", "--repo", repo).status == 0
    written = tomllib.loads((repo / "countersign.toml").read_text())
    assert (written["checks"], written["image"]) == (["python3 -m pytest -q"], "python:3.12")
    assert written["models"][0].startswith("gemini/") and written["auditors"][0].startswith("mistral/")
    (repo / "countersign.toml").write_text("# mine")
    assert countersign("init", "--repo", repo).status == 2
    assert (repo / "countersign.toml").read_text() == "# mine"
    assert countersign("init", "--repo", repo, "--force", "--json").json["check"] == written["checks"][0]


def test_doctor_passes_a_check_that_fails_and_leaves_nothing(repo, job, server):
    printed = countersign("doctor", *job)
    assert printed.status == 0 and "runs: exit 1" in printed.out and f"{WORKER} called a tool" in printed.out
    assert len(server.requests) == 2
    assert git(repo, "for-each-ref", "--format=%(refname)") == "refs/heads/main"
    assert not (repo / ".git/countersign").exists()


def test_doctor_reports_every_line(repo):
    def reply(request):
        return HttpFault(503) if WORKER.endswith(request["model"]) else scripts({})(request)

    with ScriptedServer(reply) as server:
        checks = ["--check", "no-such-program", "--check", CHECK]
        printed = countersign("doctor", *flags_for(server), *checks, "--repo", repo, "--json")
    found = [(line["name"], line["status"]) for line in printed.json["checks"]]
    assert printed.status == 2
    assert found[-4:] == [("check", "failed"), ("check", "ok"), ("model", "failed"), ("auditor", "ok")]


def test_lessons_are_listed_with_their_vetoes_and_can_be_ruled_on(repo):
    lesson = {"text": "The code is in twice.py.", "probe": "test -f twice.py"}
    steps = {"Fix": [FIX, ("report", {"summary": "Fixed it.", "lessons": [lesson]})]}
    with ScriptedServer(scripts(steps)) as server:
        countersign("run", "Fix", *flags_for(server), "--check", CHECK, "--repo", repo)
    printed = countersign("lessons", "--repo", repo)
    assert "SHADOW The code is in twice.py." in printed.out
    assert "a1: probe passed" in printed.out and "Veto: Volume" in printed.out
    for flag, state in (("--keep", "live"), ("--drop", "revoked")):
        [ruled] = countersign("lessons", flag, printed.out.split()[0], "--repo", repo, "--json").json[
            "lessons"
        ]
        assert ruled["state"] == state
