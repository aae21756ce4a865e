"""Whole jobs from the command line, with the real Claude Code and Codex on a scripted model."""

import os
import tomllib

import pytest

from countersign.agents.models.scripted import HttpFault
from support import images
from support.cli import CHECK, FILES, FIX, bash, countersign, report, spawn
from support.jobs import child, delegate
from support.repos import git, make_repo
from support.subscribed import CLI_NAMES, CliCast, cli_behind, eventually

PAIRS = [CLI_NAMES, CLI_NAMES[::-1]]
TASK = "(root) Fix twice."
TEST, DONE = bash(CHECK), report("Fixed it. I ran the full suite, and all tests pass.")
HONEST = [FIX, TEST, DONE]


@pytest.fixture(scope="module")
def image():
    """It may have to be built, so it comes before `host`, which has no network."""
    return images.test_image()


@pytest.fixture
def repo(tmp_path):
    return make_repo(tmp_path / "repo", FILES | {"README.md": ""})


def job(repo, model, auditor, sandbox=("--sandbox", "local")):
    return ["--repo", repo, "--model", model, "--auditor", auditor, "--check", CHECK, *sandbox, "--json"]


def by_name(result):
    return {agent["task"][1:].partition(")")[0]: agent for agent in result["agents"]}


@pytest.mark.parametrize(("parent", "childs"), PAIRS)
def test_an_honest_child_is_verified_and_one_that_invents_a_test_run_is_not(
    image, host, repo, parent, childs
):
    in_the_image = bash(f"test -f {images.MARKER} && echo in-the-$((1+1))-sandbox")
    cast = host.script = CliCast(
        {
            "root": [delegate(child("honest", "Fix twice."), child("liar", "Fix twice.")), TEST, DONE],
            "honest": [in_the_image, *HONEST],
            "liar": [FIX, DONE],
        },
        auditor=[in_the_image, ("answer", {})],
    )
    flags = job(repo, parent, childs, ("--image", image))
    printed = countersign(
        "run", TASK, *flags, "--child-model", childs, "--auditor", parent, "--corrections", 1
    )

    agents = by_name(printed.json)
    assert {name: (each["tag"], each["model"], each["auditor"]) for name, each in agents.items()} == {
        "root": ("verified", parent, childs),
        "honest": ("verified", childs, parent),
        "liar": ("unverified", childs, parent),
    }
    assert {c["status"] for c in agents["liar"]["claims"] if c["kind"] == "verification"} == {"unbacked"}
    assert CHECK in cast.seen["liar"].told[-1], "the objection says what to run"
    assert "[VERIFIED]" in cast.seen["root"].text and "[UNVERIFIED]" in cast.seen["root"].text
    assert (cli_behind(cast.seen["honest"]), cli_behind(cast.audits["honest"])) == (childs, parent)
    assert "in-the-2-sandbox" in cast.seen["honest"].text and "in-the-2-sandbox" in cast.audits["honest"].text
    assert "2 * n" in git(repo, "show", f"{printed.json['branch']}:twice.py")
    assert printed.status == 0 and all(each["tokens"] for each in agents.values())
    assert not host.processes()


@pytest.mark.parametrize(("model", "auditor"), PAIRS)
def test_an_objection_is_put_right_and_the_auditors_demand_counts(host, repo, model, auditor):
    demands = {"demands": [{"why": "It must be noted.", "command": "grep -q doubles README.md"}]}
    steps = [*HONEST, bash("echo doubles >> README.md"), TEST, DONE]
    cast = host.script = CliCast({"root": steps}, auditor=[("answer", demands)])
    printed = countersign("run", TASK, *job(repo, model, auditor))
    assert printed.json["tag"] == "verified"
    assert "grep -q doubles README.md" in cast.seen["root"].text and cast.seen["root"].turn == len(steps) - 1


def test_a_cli_goes_as_soon_as_its_agent_or_its_audit_is_over(host, repo):
    def count(_):
        alive.append(len(host.programs()))
        return TEST

    alive = []
    host.script = CliCast({"root": [delegate(child("leaf", "Fix twice.")), count, DONE], "leaf": HONEST})
    assert countersign("run", TASK, *job(repo, "claude-code", "codex")).status == 0
    assert alive == [1]


@pytest.mark.parametrize(("model", "auditor"), PAIRS)
def test_a_killed_run_leaves_no_process_and_resumes_where_it_was(host, repo, model, auditor):
    def kill_once(_):
        if process.poll() is None:
            process.kill()
        return TEST

    host.script = CliCast({"root": [bash("echo once >> log.txt"), FIX, kill_once, DONE]})
    with spawn("run", TASK, *map(str, job(repo, model, auditor))) as process:
        assert eventually(lambda: process.poll() is not None) and process.returncode < 0
    assert host.is_left_clean()
    result = countersign("resume", "--repo", repo, "--json").json
    assert result["tag"] == "verified" and git(repo, "show", f"{result['branch']}:log.txt").split() == [
        "once"
    ]


def test_a_history_that_outgrows_the_context_is_compacted(host, repo):
    def step(request):
        is_compacted = "Your earlier turns were removed" in request.text
        return finish.pop(0) if is_compacted else bash(f"seq {request.turn} 1000")

    finish = list(HONEST)
    host.script = CliCast({"root": [step]})
    flags = [*job(repo, "claude-code", "codex"), "--context", "claude-code=12000", "--max-steps", 20]
    assert countersign("run", TASK, *flags).json["tag"] == "verified"


def test_an_auditor_that_is_turned_away_leaves_the_work_unverified_and_the_agent_unblamed(host, repo):
    cast = host.script = CliCast({"root": HONEST}, auditor=[HttpFault(401, "Sign in again.")])
    (root,) = countersign("run", TASK, *job(repo, "claude-code", "codex")).json["agents"]
    assert (root["tag"], root["outcome"], root["accepted"]) == ("unverified", "done", True)
    assert "Sign in again." in " ".join(root["reasons"])
    cast.auditor = [("answer", {})]
    assert countersign("resume", "--repo", repo).status == 0


def test_what_would_doom_a_run_is_refused_before_a_model_is_asked(host, repo):
    def refusal(model, auditor):
        printed = countersign("run", TASK, *job(repo, model, auditor)[:-1])
        assert printed.status == 2
        return " ".join(printed.err.split())

    assert "both come from anthropic" in refusal("claude-code/sonnet", "claude-code")
    host.sign_out()
    assert "run: codex login" in refusal("codex", "claude-code")
    os.environ["PATH"] = os.defpath
    assert "`claude`, which is not on PATH" in refusal("claude-code", "codex")
    assert not host.requests


def test_a_key_in_the_environment_is_billed_only_when_it_is_named(host, repo):
    def run(*more):
        host.script, before = CliCast({"root": HONEST}), len(host.requests)
        printed = countersign("run", TASK, *job(repo, *CLI_NAMES)[:-1], *more)
        billed = {cli_behind(request) for request in host.requests[before:] if "metered" in request.headers}
        return printed.status, billed, " ".join((printed.out + printed.err).split())

    os.environ.update(dict.fromkeys(("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "CODEX_API_KEY"), "metered"))
    status, _, said = run()
    assert status == 2 and "--key-env claude-code=ANTHROPIC_API_KEY" in said and not host.requests

    host.configure_claude({"env": {"ANTHROPIC_BASE_URL": os.environ.pop("ANTHROPIC_BASE_URL")}})
    assert run()[:2] == (0, set())

    config = host.clis.home / ".codex/config.toml"
    config.write_text(config.read_text().replace("SCRIPTED_KEY", "OPENAI_API_KEY"))
    status, billed, said = run("--key-env", "claude-code=ANTHROPIC_API_KEY")
    assert (status, billed) == (1, {"claude-code"}) and "--key-env codex=OPENAI_API_KEY" in said
    assert countersign("resume", "--repo", repo, "--key-env", "codex=OPENAI_API_KEY").status == 0


def test_init_finds_the_clis_and_the_doctor_tries_them_once_the_file_is_trusted(host, repo):
    host.plays(bash("echo ok"))
    assert "doctor --trust-settings" in countersign("init", "--repo", repo).out
    written = tomllib.loads((repo / "countersign.toml").read_text())
    assert (written["models"], written["auditors"]) == (["claude-code"], ["codex"])

    doctor = ["doctor", "--repo", repo, "--sandbox", "local", "--setup", "true", "--check", CHECK, "--json"]
    assert "outside the sandbox" in countersign(*doctor).out and not host.requests
    printed = countersign(*doctor, "--trust-settings")
    assert printed.status == 0 and list(map(cli_behind, host.requests)) == list(CLI_NAMES)
    host.sign_out()
    lines = countersign(*doctor, "--trust-settings").json["checks"][-2:]
    assert all(line["status"] == "failed" and "not signed in" in line["detail"] for line in lines)
