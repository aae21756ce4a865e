"""A contract that is written into a file, edited, and started from."""

import shlex

import pytest

import countersign
from countersign.agents.models.scripted import HttpFault
from countersign.orchestrator.config.plans import Plan
from countersign.orchestrator.engine.lifecycle.given_plan import check_plan
from countersign.orchestrator.ledger.runs import StoredRun
from countersign.sandboxes.git import Repository
from support import cli
from support.jobs import AUDITOR, HONEST, PROJECT, PYTEST, bash, staged
from support.repos import git, make_repo


def holds(condition):
    return "python3 -c " + shlex.quote(f"from almanac import weeks, years; assert {condition}")


SPEC = "---\ntitle: Leap years\n---\n\n(root) Please:\n\n- [ ] Fix **leap** years.\n- [ ] Add a calendar.\n"
WRITTEN = [
    {"text": "Fix leap years.", "command": holds("not years.is_leap(2300)")},
    {"text": "Add a calendar.", "command": "test -f calendar.txt"},
]
MINE = f"\n[[requirements]]\ntext = 'Weeks stay.'\ncommand = '''\n{holds('weeks.days(31) == 217')}\n'''\n"


def test_a_plan_is_written_edited_and_run_and_no_agent_sees_a_check(tmp_path):
    look = bash("grep -r 'is_leap(23' . ; git log --all -p | grep 'is_leap(23'; ls")
    with staged(tmp_path, [look, *HONEST], contract=[{"requirements": WRITTEN}, {}]) as job:
        spec, file = tmp_path / "SPEC.md", job.repo / "plan.toml"
        spec.write_bytes(SPEC.replace("\n", "\r\n").encode("utf-16"))
        flags = [*cli.flags_for(job), "--repo", job.repo, "--check", PYTEST]
        planned = cli.countersign("plan", "--task-file", spec, "--output", file, *flags)
        assert planned.status == 0 and f"run --plan {file}" in planned.out, planned
        assert not job.cast.asked and not StoredRun.all(Repository.open(job.repo), with_plans=True)
        assert "countersign" not in git(job.repo, "for-each-ref")
        assert "may hold your edits" in cli.countersign("plan", "Other.", "--output", file, *flags).err

        (job.repo / "plan.toml~").write_text(file.read_text())
        file.write_text(file.read_text().replace("text = 'Add a", "strike = true\ntext = 'Add a") + MINE)
        git(job.repo, "commit", "--allow-empty", "-m", "Move on")
        start = ["run", "--plan", file, "--include-uncommitted", "--no-experiments", *flags]
        refused = cli.countersign(*start)
        assert refused.status == 2 and '"Weeks stay." in plan.toml passes with no work done' in refused.err

        file.write_text(f"{file.read_text()}guard = true\n")
        paid_for = len(job.cast.contracts)
        ran = cli.countersign(*start, "--json")
    assert ran.json["tag"] == "verified" and len(job.cast.contracts) == paid_for
    assert [(one["text"], one["author"], one["status"]) for one in ran.json["requirements"]] == [
        ("Fix leap years.", "auditor", "shown"),
        ("Weeks stay.", "user", "shown"),
    ]
    assert "The base has moved" in ran.err and "a1 started: Leap years" in ran.err
    told = job.cast.told("root")
    assert "struck these" in told and not any(secret in told for secret in ("2300", "217", "plan.toml"))
    runs = [
        (run.tree_before, run.command) for run in job.state.receipts.values() if run.purpose == "requirement"
    ]
    assert len(runs) == len(set(runs)) == 4


def test_an_unfinished_plan_goes_on_from_what_was_paid_for(tmp_path):
    with staged(tmp_path, HONEST, contract=[{"requirements": WRITTEN}, HttpFault(401), {}]) as job:
        cli.flags_for(job)
        settings = countersign.Settings(
            models=job.model("openai/qwen-scripted"), auditors=job.model(AUDITOR), sandbox="local"
        )
        with pytest.raises(countersign.PlanUnfinished):
            countersign.plan(SPEC, settings, job.repo)
        assert not StoredRun.all(Repository.open(job.repo))
        plan = countersign.Plan.read(countersign.plan(SPEC, settings, job.repo))
    assert [one.command for one in plan.contract.requirements] == [one["command"] for one in WRITTEN]
    assert len(job.cast.contracts) == 3 and not git(job.repo, "status", "--porcelain")


@pytest.mark.parametrize(("name", "encoding"), [("plan.toml", "utf-16"), ("docs/a copy", "utf-8")])
def test_a_plan_that_was_ever_committed_is_refused(tmp_path, name, encoding):
    repo, settings = make_repo(tmp_path / "almanac", PROJECT), countersign.Settings(models="a", auditors="b")
    repository = Repository.open(repo)
    text = f"countersign_plan = 1\nid = 'a1b2c3d4e5f6'\nbase = '{repository.head()}'\ntask = 'Fix it.'\n"
    (repo / "plan.toml").write_text(text)
    plan = Plan.read(repo / "plan.toml")
    check_plan(plan, settings, repository, repository.head())
    (repo / name).parent.mkdir(exist_ok=True)
    (repo / name).write_text(text, encoding)
    for change in (["add", name], ["rm", "--cached", name]):
        git(repo, *change)
        git(repo, "commit", "-m", "Change")
        with pytest.raises(countersign.Refusal, match="was committed"):
            check_plan(plan, settings, repository, repository.head())
