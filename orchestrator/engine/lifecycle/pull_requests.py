"""Read a pull request from GitHub, and fetch its commits. No ref, file or setting of the user's changes."""

import os
import re
import subprocess
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from ....agents.quoting import one_line, some
from ....sandboxes.git import Repository
from ....sandboxes.git.branches import commit_named
from ....sandboxes.git.process import Git
from ....sandboxes.refusal import Refusal
from ....verifiers.claims.description import own_words
from ....verifiers.github import PUBLIC_API, GitHub, Response
from ....verifiers.task.outline import without_unused_definitions
from ...config.submitted import Submission, notes_on, submitted
from ...views.summaries.issues import CLOSING, REFERENCE
from .github_issue import FAULTS, task_from

PULL_URL = re.compile(r"(https?://[^/\s]+/[\w.-]+/[\w.-]+)/pull/(\d{1,9})(?:[/?#]\S*)?")
MOST_ISSUES = 10
WITH_THE_TOKEN = '!f() { echo username=x-access-token; echo "password=${GITHUB_TOKEN:-$GH_TOKEN}"; }; f'
"""Git asks it only when the user's own helpers have no password."""
NO_ISSUE = (
    "The pull request closes no issue of this repository, so its own title and description are the task. "
    "--task gives another."
)


def pull_request(
    repository: Repository, url: str, base: str | None, task: str | None, says: str | None
) -> Submission:
    """What the user gives takes the place of what the pull request says."""
    if not (named := PULL_URL.fullmatch(url.strip())):
        raise Refusal(
            f"{one_line(url)} is no pull request's URL; give one like https://github.com/o/r/pull/7"
        )
    if not (github := GitHub.of({"origin": named[1]})):
        raise Refusal(f"{named[1]} is not on GitHub; for GitHub Enterprise, set GITHUB_API_URL")
    number = int(named[2])
    pull = _read(github.request("GET", f"{github.path}/pulls/{number}"), f"pull request {number}")
    head, target = pull["head"]["sha"], commit_named(repository, base) if base else pull["base"]["sha"]
    wanted = {head: f"refs/pull/{number}/head", target: target}
    if lacking := [source for commit, source in wanted.items() if not repository.resolve(commit)]:
        _fetch(repository, _remote_of(github, repository, named[1]), lacking)
    if not repository.resolve(head):
        raise Refusal(f"pull request {number} changed while it was being fetched; try again")
    description = own_words(f"{pull['title']}\n\n{without_unused_definitions(pull.get('body') or '')}")
    work = submitted(repository, url, target, head, description if says is None else says)
    work = work.model_copy(update={"url": f"{named[1]}/pull/{number}"})
    notes = list(notes_on(work, repository))
    if not (task and task.strip()):
        issues = (f"{named[1]}/issues/{issue}" for issue in _closed_issues(github, description))
        task = "\n\n".join(task_from(issue, notes.append) for issue in issues)
    return Submission(work, task or description, (*notes, *([] if task else [NO_ISSUE])))


def _closed_issues(github: GitHub, description: str) -> Iterator[int]:
    """Only this repository's: a stranger must not have the user's token read another for them."""
    numbers: dict[int, None] = {}
    for link in re.finditer(CLOSING + REFERENCE, description, re.IGNORECASE):
        where = re.search(r"([\w.-]+/[\w.-]+)(?:#|/issues/)\d+$", link[0])
        if not where or github.owns(where[1]):
            numbers[int(link[2])] = None
    if len(numbers) > MOST_ISSUES:
        raise Refusal(f"the pull request closes over {MOST_ISSUES} issues; give its task with --task")
    for number in numbers:
        response = github.request("GET", f"{github.path}/issues/{number}")
        if response.status not in (301, 404, 410) and "pull_request" not in _read(
            response, f"issue {number}"
        ):
            yield number


def _read(response: Response, what: str) -> dict[str, Any]:
    if response.status == 200 and response.body:
        return response.body
    fault = None if response.rate_limited or response.status == 403 else FAULTS.get(response.status)
    raise Refusal(f"cannot read {what}: {fault or response.trouble}")


def _remote_of(github: GitHub, repository: Repository, address: str) -> str:
    """Its URL as written, or as `insteadOf` rewrites it, may be the one that names the repository."""
    remotes, git = repository.remotes(), Git(repository.root)
    for name, rewritten in remotes.items():
        for url in (git.text("config", "--default=", f"remote.{name}.url"), rewritten):
            if (there := GitHub.of({name: url})) and github.owns(f"{there.host}/{there.repository}"):
                return name
    raise Refusal(
        f"none of this clone's remotes ({some(list(remotes)) or 'it has none'}) is {github.repository}; "
        f"go to a clone of it, or add it with `git remote add upstream {address}`"
    )


def _fetch(repository: Repository, remote: str, sources: list[str]) -> None:
    api = urlsplit(os.environ.get("GITHUB_API_URL", "").strip() or PUBLIC_API)
    settings = [f"core.hooksPath={os.devnull}"]
    if os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN"):
        settings.append(
            f"credential.{api.scheme}://{api.netloc.removeprefix('api.')}.helper={WITH_THE_TOKEN}"
        )
    only_objects = "--refmap= --no-tags --no-prune --no-write-fetch-head --no-auto-gc --recurse-submodules=no"
    git = ["git", "-C", str(repository.root), *(word for one in settings for word in ("-c", one))]
    command = [*git, "fetch", "--quiet", *only_objects.split(), "--", remote, *sources]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise Refusal(f"the pull request could not be fetched from {remote}: {one_line(done.stderr, 400)}")
