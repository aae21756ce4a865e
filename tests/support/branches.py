"""A repository with someone else's branch in it, and an auditor that knows what the task asks."""

from contextlib import contextmanager

import pytest

from support import images
from support.cli import countersign
from support.jobs import AUDITOR, MENDED, PYTEST, staged
from support.repos import git, write_files

TASK = "(root) Fix leap years. Add a function hours."
WEEKS = "def days(weeks):\n    return weeks * 7\n\n\ndef hours(weeks):\n    return days(weeks) * 24\n"
LEAP_YEARS, HOURS = {"almanac/years.py": MENDED}, {"almanac/weeks.py": WEEKS}
CONTRACT = {
    "requirements": [
        {
            "text": "Fix leap years.",
            "command": "python3 -c 'from almanac.years import *; assert not is_leap(2100)'",
        },
        {
            "text": "Add a function hours.",
            "command": "python3 -c 'import almanac.weeks as w; assert w.hours(1) == 168'",
        },
    ]
}


def commit(repo, files, message="Change it", on=None):
    """On the branch `on`, which starts from the checkout if it is new. The checkout is left there."""
    if on:
        git(repo, "switch", "--quiet", *([] if git(repo, "branch", "--list", on) else ["--create"]), on)
    write_files(repo, files)
    git(repo, "add", "--all", "--force")
    git(repo, "commit", "--quiet", "--allow-empty", f"--message={message}")
    return git(repo, "rev-parse", "HEAD")


@contextmanager
def with_a_branch(folder, changes, message="Change it", agents=(), auditor=None, files=None):
    """The branch is `theirs`, and the checkout is back on `main`."""
    if not images.has_bubblewrap():
        pytest.skip("needs bubblewrap")
    with staged(folder, list(agents), auditor, files, [CONTRACT]) as job:
        commit(job.repo, changes, message, on="theirs")
        git(job.repo, "switch", "--quiet", "main")
        yield job


def flags_of(job, *, auditor=True):
    audited = ["--auditor", AUDITOR, "--endpoint", f"{AUDITOR}={job.url}"] if auditor else []
    return ["--repo", str(job.repo), "--sandbox", "local", "--check", PYTEST, *audited]


def check(job, *words, auditor=True):
    words = words or ("theirs", "--base", "main")
    return countersign("check", *words, "--task", TASK, "--json", *flags_of(job, auditor=auditor))


def claims_of(printed):
    return {claim["text"]: claim["status"] for claim in printed.json["agents"][0]["claims"]}


def statuses_of(printed):
    return [requirement["status"] for requirement in printed.json["requirements"]]
