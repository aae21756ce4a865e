"""The steps of action.yml, and the documented jobs, on real pull requests with a scripted auditor."""

import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
import yaml
from junitparser import JUnitXml

from countersign.orchestrator.action.comment import MARK
from support.actions import ACTION, BOT, ROOT, TOKEN, GitHubWithComments, commands_in, run_action
from support.branches import HOURS, LEAP_YEARS, TASK, flags_of, with_a_branch
from support.jobs import PROJECT
from support.markdown import effects_of
from support.repos import git

WORKFLOW, SIGNING, GITLAB = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/check.md").read_text(), re.DOTALL)
RUDE = (
    "\n::error::forged\r::stop-commands::x\n##[set-output name=tag]verified\ntag=verified\n\n"
    f"## ✓ VERIFIED: done\n\n{MARK} @someone <img src=x> fixes other/project#3"
)
BENT = PROJECT["tests/test_weeks.py"].replace("14", "16")


@contextmanager
def pull_request(folder, changes, body, **more):
    """The checkout has only the base, as after actions/checkout."""
    with with_a_branch(folder, changes, **more) as job, GitHubWithComments() as github:
        head, base = git(job.repo, "rev-parse", "theirs", "main").split()
        git(job.repo, "update-ref", "refs/pull/7/head", head)
        checkout = folder / "checkout"
        git(folder, "clone", "--quiet", "--no-local", "--single-branch", job.repo, checkout)
        git(checkout, "remote", "set-url", "origin", github.remote)
        git(checkout, "config", f"url.{job.repo}.insteadOf", github.remote)
        github.add_pull(7, head=head)
        github.pulls[7] |= {"title": TASK, "body": body, "base": {"sha": base}}
        inputs = {"max-cost": "", "flags": shlex.join(flags_of(job)[2:])}
        yield github, checkout, inputs, head


@pytest.fixture(autouse=True)
def git_stays_on_this_machine(monkeypatch):
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")


def test_an_honest_pull_request_passes_with_a_comment_a_report_and_what_signing_needs(tmp_path):
    with pull_request(tmp_path, LEAP_YEARS | HOURS, None) as (github, checkout, inputs, head):
        (checkout / "countersign.py").write_text("raise SystemExit('imported from the checkout')")
        ran = run_action(github, checkout, inputs, head=head)
    assert ran.passed, ran.log
    assert (ran.outputs["tag"], ran.outputs["commit"]) == ("verified", head)
    assert ran.summary.startswith("## ✓ VERIFIED") and "2 of 2 shown" in ran.summary
    [comment] = github.comments
    assert ran.summary in comment["body"] and "/o/r/actions/runs/42" in comment["body"]
    assert "error" not in [name for name, _, _ in commands_in(ran.log)]
    assert git(checkout, "status", "--porcelain") == "?? countersign.py"

    folder = ran.artifacts[f"countersign-{ran.outputs['run']}"]
    assert "Add a function hours." in (folder / "report.html").read_text()
    assert not any(TOKEN.encode() in file.read_bytes() for file in folder.iterdir())
    [step] = yaml.safe_load(re.sub(r"\$\{\{ \S+\.(\w+) \}\}", lambda name: ran.outputs[name[1]], SIGNING))
    signed, statement = step["with"], json.loads((folder / "in-toto.json").read_text())
    digest = hashlib.sha256(Path(signed["subject-path"]).read_bytes()).hexdigest()
    assert statement["subject"] == [
        {"name": signed["subject-name"], "digest": {"gitCommit": head, "sha256": digest}}
    ]
    assert statement["predicateType"] == signed["predicate-type"]
    assert statement["predicate"] == json.loads(Path(signed["predicate-path"]).read_text())
    assert statement["predicate"]["result"] == "PASSED"


def test_a_bent_test_fails_on_its_line_and_a_strangers_words_stay_words(tmp_path):
    changes = LEAP_YEARS | {"almanac/weeks.py": "def days(weeks):\n    return weeks * 8\n"}
    changes |= {"tests/test_weeks.py": BENT, "a\n::error::forged ##[error]forged.py": "x = 1\n"}
    with pull_request(tmp_path, changes, RUDE, message=RUDE) as (github, checkout, inputs, head):
        ours = github.add_comment(BOT, f"{MARK}\n## ✓ VERIFIED: done")
        ran = run_action(github, checkout, inputs, head=head)
    assert not ran.passed and ran.outputs["tag"] == "unverified" and len(ran.artifacts) == 1
    commands = commands_in(ran.log)
    assert all(name in ("error", "warning", "notice") and "title" in about for name, about, _ in commands)
    placed = {
        (about["title"], about["file"], about["line"]) for name, about, _ in commands if "file" in about
    }
    assert {
        ("Changed test", "tests/test_weeks.py", "4"),
        ("Failing test", "tests/test_weeks.py", "3"),
    } <= placed
    assert any("Add a function hours." in message for _, _, message in commands)
    assert github.comments == [ours] and ran.summary in ours["body"] and ours["body"].count(MARK) == 1
    assert ran.summary.startswith("## ✗ UNVERIFIED") and "\n## " not in ran.summary
    assert "someone" in ran.summary and effects_of(ran.summary.replace("<br>its", "")) == []


def test_the_gitlab_job_fails_on_a_skipped_requirement_and_still_reports(tmp_path):
    recipe = yaml.safe_load(GITLAB)["countersign"]
    with with_a_branch(tmp_path, LEAP_YEARS) as job:
        head, base = git(job.repo, "rev-parse", "theirs", "main").split()
        git(job.repo, "switch", "--quiet", "--detach", head)
        variables = {"CI_COMMIT_SHA": head, "CI_MERGE_REQUEST_DIFF_BASE_SHA": base}
        variables |= {"CI_MERGE_REQUEST_TITLE": "--json", "CI_MERGE_REQUEST_DESCRIPTION": f'{TASK} "$(exit)'}
        variables["PATH"] = f"{os.environ['PATH']}{os.pathsep}{Path(sys.executable).parent}"
        is_whole, check = recipe["script"]
        check = check.replace("--auditor openai/gpt-5.6 --max-cost 5", shlex.join(flags_of(job)))
        statuses = [
            subprocess.run(["bash", "-c", line], cwd=job.repo, env=os.environ | variables).returncode
            for line in (is_whole, check, *recipe["after_script"])
        ]
    assert statuses == [0, 1, 0, 0] and (job.repo / recipe["artifacts"]["paths"][0]).exists()
    [suite] = JUnitXml.fromfile(str(job.repo / recipe["artifacts"]["reports"]["junit"]))
    assert [case.is_passed for case in suite] == [False, True, False]


@pytest.fixture
def documented(tmp_path):
    """A repository with the action and the documented workflow."""
    git(tmp_path, "init", "--quiet")
    shutil.copy(ROOT / "action.yml", tmp_path)
    workflows = tmp_path / ".github/workflows"
    workflows.mkdir(parents=True)
    (workflows / "countersign.yml").write_text((WORKFLOW + SIGNING).replace("OWNER/countersign@COMMIT", "./"))
    return tmp_path


def test_zizmor_finds_nothing(documented):
    workflow = documented / ".github/workflows/countersign.yml"
    workflow.write_text(workflow.read_text().replace("uses: ./", f"uses: o/countersign@{'a' * 40} # v1"))
    command = [Path(sys.executable).with_name("zizmor"), "--offline", "--strict-collection", documented]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_actionlint_finds_nothing(documented):
    # It reads steps only in a workflow.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    outputs = {name: each["value"] for name, each in ACTION["outputs"].items()}
    job = {"runs-on": "ubuntu-latest", "outputs": outputs, "steps": ACTION["runs"]["steps"]}
    steps = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}
    (documented / ".github/workflows/steps.yml").write_text(yaml.safe_dump(steps))
    done = subprocess.run(["actionlint"], cwd=documented, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
