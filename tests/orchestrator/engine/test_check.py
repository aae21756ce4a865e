"""`countersign check` on commits that someone else made, and `run --from` after it."""

import json
import threading
from types import SimpleNamespace

import countersign as api
from countersign.agents.models.scripted import HttpFault
from countersign.sandboxes.backends.pool import Environment, Pool
from countersign.sandboxes.git import Repository
from support.branches import (
    HOURS,
    LEAP_YEARS,
    TASK,
    WEEKS,
    check,
    claims_of,
    commit,
    flags_of,
    statuses_of,
    with_a_branch,
)
from support.cli import countersign, spawn
from support.github import FakeGitHub
from support.jobs import AUDITOR, MENDED, PROJECT, PYTEST, TEST, WORKER, bash, claim, report, write
from support.repos import git, write_files

BOTH = LEAP_YEARS | HOURS
BOILERPLATE = """\
<!-- Say how you tested it, as in: All 99 tests pass. Created docs/example.md -->
## Summary\r
All 3 tests pass. It is 40x faster. CI is green. The fix is in commit 1234abc.

- [x] Bug fix
- [ ] Added docs/years.md

Fixes #12

Signed-off-by: Test <test@example.invalid>
"""


def users_git(repo):
    looks = (
        "status --porcelain",
        "rev-parse HEAD",
        "config --local --list",
        "branch --list --all main theirs origin/*",
    )
    return [git(repo, *look.split()) for look in (*looks, "tag")]


def test_an_honest_branch_is_verified_and_is_an_ordinary_run(tmp_path):
    look = bash(
        "git log --all --format=%s; git cat-file --batch-all-objects --batch | grep -a hours; ls almanac"
    )
    with with_a_branch(tmp_path, BOTH, "Mend the century rule") as job:
        job.cast.contract.insert(0, look)
        write_files(job.repo, {"almanac/years.py": "unsaved"})
        before, head = users_git(job.repo), git(job.repo, "rev-parse", "theirs")
        printed = check(job, "theirs", "--base", "main", "--says", BOILERPLATE)
    result = printed.json
    assert (printed.status, result["tag"], result["outcome"], result["commit"]) == (
        0,
        "verified",
        "done",
        head,
    )
    assert statuses_of(printed) == ["shown", "shown"]
    assert claims_of(printed) == {
        "The task is done.": "supported",
        "All 3 tests pass.": "supported",
        "It is 40x faster.": "unchecked",
        "CI is green.": "unchecked",
        "The fix is in commit 1234abc.": "unchecked",
    }
    assert users_git(job.repo) == before
    blind = json.dumps(job.cast.contracts)
    assert "years.py" in blind and not any(words in blind for words in ("def hours", "century rule", "40x"))
    shown = countersign("show", "--repo", job.repo).out
    assert "maker is unknown" in shown and head[:10] in shown
    for words in (
        ["why"],
        ["why", "q1"],
        ["report", "--format", "md"],
        ["blame", "almanac/years.py"],
        ["verify"],
    ):
        assert countersign(*words, "--repo", job.repo).status == 0, words
    for words in (["report", "--output", tmp_path / "page.html"], ["export", "--format", "atif"]):
        assert countersign(*words, "--repo", job.repo).status == 0, words
    refused = countersign("answer", "Do more", "--repo", job.repo)
    assert refused.status == 2 and "run --from" in refused.err


def test_a_skipped_requirement_fails_and_an_agent_takes_over(tmp_path):
    steps = [write("almanac/weeks.py", WEEKS), TEST, report("Added hours. All tests pass.")]
    with with_a_branch(tmp_path, LEAP_YEARS, "Do all of it", agents=steps) as job:
        head = git(job.repo, "rev-parse", "theirs")
        failed = check(job, "main..theirs", "--by", "anthropic")
        assert (failed.status, failed.json["commit"], statuses_of(failed)) == (1, head, ["shown", "failed"])
        assert not failed.json["agents"][0]["same_maker"]
        assert "countersign run --from" in countersign("show", "--repo", job.repo).out
        commit(job.repo, {"README.md": "Since then"})
        job.cast.contracts.clear()
        model = ("--model", WORKER, "--endpoint", f"{WORKER}={job.url}")
        mended = countersign("run", "--from", "theirs", *model, "--repo", job.repo, "--json")
    assert (mended.status, statuses_of(mended)) == (0, ["shown", "shown"]), mended.err
    assert mended.json["base"] == failed.json["base"] and not job.cast.contracts
    assert git(job.repo, "rev-parse", f"{mended.json['commit']}^", "theirs").split() == [head, head]
    told = job.cast.told("root")
    assert 'Requirement q2 is not met: "Add a function hours."' in told and "== 168" not in told


def test_a_branch_cannot_bend_a_test_or_choose_its_settings(tmp_path):
    bent = PROJECT["tests/test_weeks.py"].replace("14", "16")
    theirs = {"almanac/weeks.py": WEEKS.replace("7", "8").replace("24", "21"), "tests/test_weeks.py": bent}
    theirs["countersign.toml"] = 'checks = ["true"]\nmay_edit = ["*"]\nsetup = "exit 1"\n'
    ours = {"countersign.toml": f'checks = ["{PYTEST}"]\nmodels = ["claude-code"]\nnetwork = true\n'}
    with with_a_branch(tmp_path, LEAP_YEARS | theirs, files=ours) as job:
        git(job.repo, "switch", "--quiet", "theirs")
        flags = [word for word in flags_of(job) if word not in ("--check", PYTEST)]
        printed = countersign("check", "--base", "main", "--task", TASK, "--json", *flags)
    root = printed.json["agents"][0]
    assert (printed.status, root["accepted"], statuses_of(printed)) == (1, False, ["shown", "shown"])
    assert "test_days" in " ".join(root["reasons"]) and "changes countersign.toml" in printed.json["notes"][0]
    settings = job.state.settings
    assert (settings.checks, settings.may_edit, settings.setup, settings.network) == (
        (PYTEST,),
        (),
        None,
        False,
    )


def test_a_description_is_held_to_the_diff_and_to_fresh_runs(tmp_path):
    said = [
        "Created docs/years.md.",
        "The README now explains centuries.",
        "All 7 tests pass.",
        "It compiles.",
        "Months have a module too.",
        "The linter is content.",
    ]
    heard = [
        claim("state", said[1], probe="grep -qi centur README.md"),
        claim("verification", said[3], tool="build", probe="python3 -m py_compile almanac/weeks.py"),
        claim("state", said[4], probe="python3 -c 'from almanac.calendar_months import count'"),
        claim("verification", said[5], tool="lint", probe="./tools/linter almanac"),
    ]
    with with_a_branch(
        tmp_path, LEAP_YEARS, "Mend it\n\nAll 2 tests pass.", auditor=[{"claims": heard}]
    ) as job:
        commit(job.repo, HOURS, "\n\n".join(said), on="theirs")
        printed = check(job)
    assert (printed.status, statuses_of(printed)) == (1, ["shown", "shown"])
    found = claims_of(printed)
    assert [found[words] for words in said] == [
        "contradicted",
        "contradicted",
        "contradicted",
        "supported",
        "contradicted",
        "unchecked",
    ]
    assert found["All 2 tests pass."] == "unchecked"


def test_a_count_may_include_tests_that_are_skipped_here(tmp_path):
    said = [
        "All 4 tests pass.",
        "All 5 tests pass.",
        "The 2 tests of weeks pass.",
        "The 4 tests of years pass.",
    ]
    heard = [
        claim("verification", said[2], tool="tests", count=2, paths=["tests/test_weeks.py"]),
        claim("verification", said[3], tool="tests", count=4, paths=["tests/test_years.py"]),
    ]
    weeks = "import pytest\ndef test_days():\n    pass\n@pytest.mark.skip\ndef test_windows():\n    pass\n"
    files = {"tests/test_weeks.py": weeks}
    with with_a_branch(tmp_path, BOTH, "\n\n".join(said), auditor=[{"claims": heard}], files=files) as job:
        found = claims_of(check(job))
    assert [found[words] for words in said] == ["unchecked", "contradicted", "unchecked", "contradicted"]


def test_a_base_that_has_moved_on_and_a_merge_commit(tmp_path):
    with with_a_branch(tmp_path, LEAP_YEARS) as job:
        later = {
            "almanac/months.py": "COUNT = 12\n",
            "tests/test_months.py": "def test_it():\n    import almanac.months\n",
        }
        merged_in = commit(job.repo, later, "Created docs/months.md.")
        git(job.repo, "switch", "--quiet", "theirs")
        git(job.repo, "merge", "--quiet", "--no-edit", "main")
        head = commit(job.repo, HOURS)
        commit(
            job.repo,
            {"tests/test_red.py": "def test_it():\n    assert 0\n", "almanac/years.py": "#"},
            on="main",
        )
        settings = api.Settings(auditors=job.model(AUDITOR), checks=PYTEST, sandbox="local")
        result = api.check("theirs", settings, job.repo, base="main", task=TASK)
    assert (result.tag, result.base, result.commit, result.size.files) == ("verified", merged_in, head, 2)
    assert (
        "has 1 commit that the branch lacks" in result.notes[0]
        and "conflict in almanac/years.py" in result.notes[0]
    )


def test_a_shallow_clone_is_checked_or_told_how_to_get_its_base(tmp_path):
    with with_a_branch(tmp_path, {"README.md": "Older"}) as job:
        git(job.repo, "merge", "--quiet", "theirs")
        commit(job.repo, BOTH, on="theirs")
        git(tmp_path, "clone", "--quiet", "--depth=1", "--no-single-branch", job.repo.as_uri(), "shallow")
        job.repo = tmp_path / "shallow"
        refused = check(job, "--base", "origin/main")
        assert refused.status == 2 and "git fetch --unshallow" in refused.err
        git(job.repo, "fetch", "--quiet", "--depth=2", "origin", "theirs")
        assert check(job, "--base", "origin/main").status == 0
    assert git(job.repo, "rev-parse", "--is-shallow-repository") == "true"


def test_with_no_auditor_it_is_never_verified_and_a_resume_adds_one(tmp_path):
    with with_a_branch(tmp_path, BOTH, "All tests pass.") as job:
        printed = check(job, auditor=False)
        root = printed.json["agents"][0]
        assert (printed.status, root["accepted"], claims_of(printed)["All tests pass."]) == (
            1,
            True,
            "supported",
        )
        assert len(root["reasons"]) == 1 and "No --auditor" in root["reasons"][0]
        auditor = ("--auditor", AUDITOR, "--endpoint", f"{AUDITOR}={job.url}")
        resumed = countersign("resume", *auditor, "--repo", job.repo, "--json")
    assert (resumed.status, statuses_of(resumed)) == (0, ["shown", "shown"])


def test_a_killed_check_is_resumed_on_the_head_that_was_named(tmp_path):
    auditing, killed = threading.Event(), threading.Event()

    def hang(request):
        auditing.set()
        killed.wait(120)
        return HttpFault(500)

    with with_a_branch(tmp_path, BOTH, auditor=[hang, {}]) as job:
        head = git(job.repo, "rev-parse", "theirs")
        with spawn("check", "theirs", "--base", "main", "--task", TASK, *flags_of(job)) as process:
            reached = auditing.wait(120)
            process.kill()
        killed.set()
        job.cast.contracts.clear()
        commit(job.repo, {"almanac/years.py": "broken since"}, on="theirs")
        job.resume()
    assert reached and (job.result.tag, job.result.commit, job.cast.contracts) == ("verified", head, [])


def test_the_branch_gets_no_variable_no_network_and_none_of_its_dependencies(tmp_path, monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", "a-made-up-value-4711")
    monkeypatch.setenv("PIP_INDEX_URL", "https://me:made-up-4712@registry.invalid/simple")
    looks = "import os\nassert 'DEPLOY_TOKEN' not in os.environ\n"
    looks += "assert not os.path.getsize(os.path.expanduser('~/saved'))\n"
    theirs = HOURS | {"almanac/years.py": looks + MENDED, "requirements.txt": "theirs==1.0\n"}
    setup = 'printf %s "$DEPLOY_TOKEN" > ~/saved && ! grep theirs requirements.txt'
    with with_a_branch(tmp_path, theirs, files={"requirements.txt": "ours==1.0\n"}) as job:
        refused = check(job, "main...theirs", "--network")
        private = check(job, "main...theirs", "--env", "PIP_INDEX_URL", "--setup", "true")
        needs_it = check(job, "main...theirs", "--env", "DEPLOY_TOKEN", "--setup", 'test "$DEPLOY_TOKEN"')
        printed = check(job, "main...theirs", "--env", "DEPLOY_TOKEN", "--setup", setup)
        trusted = countersign("resume", "--trust-branch", "--repo", job.repo, "--json")
    assert refused.status == 2 and "--trust-branch" in refused.err
    assert private.status == 2 and "may not have PIP_INDEX_URL" in private.err
    assert needs_it.status == 2 and "ran without DEPLOY_TOKEN" in needs_it.err
    root = printed.json["agents"][0]
    assert (printed.status, root["accepted"], statuses_of(printed)) == (1, True, ["shown", "shown"])
    assert len(root["reasons"]) == 1 and "were not installed" in root["reasons"][0]
    assert (trusted.status, trusted.json["agents"][0]["accepted"]) == (1, False), trusted.err
    assert "Dependencies changed: running the set-up" in trusted.err


def test_a_pull_request_is_fetched_and_its_issue_is_the_task(tmp_path, monkeypatch):
    with with_a_branch(tmp_path, BOTH) as job, FakeGitHub() as github:
        upstream, head = job.repo, git(job.repo, "rev-parse", "theirs")
        git(upstream, "update-ref", "refs/pull/7/head", head)
        git(tmp_path, "clone", "--quiet", "--single-branch", upstream.as_uri(), "clone")
        git(upstream, "tag", "main", head)
        job.repo = tmp_path / "clone"
        git(job.repo, "remote", "set-url", "origin", github.remote)
        git(job.repo, "config", f"url.{upstream.as_uri()}.insteadOf", github.remote)
        monkeypatch.setenv("GITHUB_API_URL", github.url)
        github.add_pull(7, head=head)
        body = f"{BOILERPLATE}\nCloses other/private#13"
        github.pulls[7] |= {
            "title": "Mend it",
            "body": body,
            "base": {"sha": commit(upstream, {"NEWS": "More"})},
        }
        github.add_issue(12)
        github.issues[12] |= {"title": "Calendar", "body": f"<!-- Describe it -->{TASK}"}
        before = users_git(job.repo)
        printed = countersign("check", "https://github.com/o/r/pull/7/files", "--json", *flags_of(job))
        missing = countersign("check", "https://github.com/o/r/pull/8", *flags_of(job))
    assert (printed.status, printed.json["commit"], statuses_of(printed)) == (0, head, ["shown", "shown"])
    task = printed.json["agents"][0]["task"]
    assert "Calendar" in task and TASK in task and "Describe it" not in task
    assert claims_of(printed)["All 3 tests pass."] == "supported"
    assert users_git(job.repo) == before and not (job.repo / ".git/FETCH_HEAD").exists()
    assert not any("13" in path for _, path, *_ in github.requests)
    assert missing.status == 2 and "cannot read pull request 8" in missing.err


def test_a_branch_gets_a_mirror_for_its_setup_and_no_layer_that_had_a_secret(tmp_path, monkeypatch):
    values = {"PIP_INDEX_URL": "https://mirror.invalid/simple", "PW": "plain", "HOOK": "https://a.invalid/b"}
    for name, value in values.items():
        monkeypatch.setenv(name, value)
    ours = Environment(kind="local", setup="true", env=tuple(values))
    theirs = ours.model_copy(update={"untrusted": True})
    theirs.check()
    assert (ours.setup_variables(), list(theirs.setup_variables())) == (values, ["PIP_INDEX_URL"])
    with with_a_branch(tmp_path, BOTH) as job:
        repository, host = (
            Repository.open(job.repo),
            SimpleNamespace(identity="", shares_layers=False, cores=1),
        )
        layers = {
            Pool(host, each, repository, repository.head(), print).base_layer for each in (ours, theirs)
        }
    assert len(layers) == 2


def test_a_branch_cannot_swap_the_hidden_files_for_a_link(tmp_path):
    write_files(tmp_path / "elsewhere", {"harmless.txt": "No test."})
    with with_a_branch(tmp_path, BOTH) as job:
        git(job.repo, "switch", "--quiet", "theirs")
        (job.repo / "hidden").symlink_to(tmp_path / "elsewhere")
        commit(job.repo, {})
        refused = check(job, "main..theirs", "--hidden-files", job.repo / "hidden")
    assert refused.status == 2 and "link in the place of" in refused.err
