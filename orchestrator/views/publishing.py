"""Push a run's branch and open its pull request. Code does it, and believes only what it reads back."""

import os
import subprocess
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from ...agents.quoting import some
from ...sandboxes.git import GitError
from ...sandboxes.git.process import Git
from ...sandboxes.record import Record
from ...sandboxes.refusal import Refusal
from ...sandboxes.secrets import holds_secret
from ...verifiers.github import GitHub
from ...verifiers.records.verdicts import Tag
from ..ledger.events import RunEnded
from ..ledger.known_secrets import finder
from ..ledger.masking import masker
from ..ledger.runs import Recording, StoredRun
from ..ledger.state import RunState
from .pull_request import pull_request_body
from .summaries.markdown import without_mentions
from .summaries.messages import title_of
from .tracing.record_checks import check_record

LABEL = "unverified"
Pull = dict[str, Any]


class Unconfirmed(Exception):
    """Publishing began, and the remote does not show it done. Publishing again is safe."""


class Published(Record):
    run: str
    tag: Tag
    remote: str
    branch: str
    commit: str
    number: int
    url: str
    draft: bool


@dataclass(frozen=True)
class Plan:
    run: StoredRun
    tag: Tag
    commit: str
    earlier: frozenset[str]
    """Where the branch stood at each of the run's endings. Only these may be replaced on the remote."""
    remote: str
    github: GitHub
    base: str
    title: str
    body: str
    riders: int
    """The user's own commits that go along, because no branch of the remote is known to have them."""


def plan(run: StoredRun, remote: str | None, base: str | None, *, allow_secrets: bool = False) -> Plan:
    """Changes nothing."""
    checks, state = check_record(run)
    if fault := next((check for check in checks if not check.holds), None):
        raise Refusal(f"run {run.id} cannot be published. {fault.detail}")
    assert state and state.ended
    if state.is_check:
        raise Refusal(
            f"run {run.id} only checked someone's branch; `countersign report --format md` gives its verdict"
        )
    if state.ended.commit == state.started.base:
        raise Refusal(f"run {run.id} left no changes on its branch; `countersign why` says what happened")
    git = Git(run.repository.root)
    if not allow_secrets and (files := _files_with_secrets(git, state, state.ended.commit)):
        raise Refusal(f"the run's commits add a secret to {some(files)}; if it is none, pass --allow-secrets")
    remote, github = _github_remote(git, remote)
    if not (os.environ.get("GITHUB_TOKEN", "").strip() or os.environ.get("GH_TOKEN", "").strip()):
        raise Refusal("there is no GitHub token; set GITHUB_TOKEN to one that may write pull requests")
    if (about := github.request("GET", github.path)).status != 200:
        raise Refusal(f"{about.trouble}; check GITHUB_TOKEN and its access to {github.repository}")
    recording: Recording = run.read()
    title = without_mentions(title_of(state))
    return Plan(
        run=run,
        tag=state.ended.tag,
        commit=state.ended.commit,
        earlier=frozenset(one.event.commit for one in recording.entries if isinstance(one.event, RunEnded)),
        remote=remote,
        github=github,
        base=base or about.body["default_branch"],
        title=title if state.ended.tag == "verified" else f"[UNVERIFIED] {title}",
        body=pull_request_body(recording),
        riders=int(git.text("rev-list", "--count", state.started.base, "--not", f"--remotes={remote}")),
    )


def publish(plan: Plan) -> Published:
    draft = plan.tag == "unverified"
    pull = _open_pull(plan)
    if pull and draft and not pull.get("draft"):
        raise Refusal(f"pull request {pull['number']} is ready for review, but the run is now unverified; "
                      "turn it into a draft first")  # fmt: skip
    _push(plan)
    words = {"title": plan.title, "body": plan.body}
    if pull:
        _ask(plan, "PATCH", f"/pulls/{pull['number']}", words)
    else:
        pull = _ask(
            plan, "POST", "/pulls", words | {"head": plan.run.branch, "base": plan.base, "draft": draft}
        )
    number = pull["number"]
    if draft:
        _ask(plan, "POST", f"/issues/{number}/labels", {"labels": [LABEL]})
    elif LABEL in _labels(pull):
        _ask(plan, "DELETE", f"/issues/{number}/labels/{LABEL}")
    return _read_back(plan, number)


def _push(plan: Plan) -> None:
    """A resume rewrites a commit that was unverified."""
    ref, there = f"refs/heads/{plan.run.branch}", _on_the_remote(plan)
    lease = [f"--force-with-lease={ref}:{there}"] if there in plan.earlier else []
    options = ("--no-follow-tags", "--recurse-submodules=no", *lease)
    _with_remote(plan, "push", *options, "--", plan.remote, f"{plan.commit}:{ref}")


def _on_the_remote(plan: Plan) -> str:
    return _with_remote(plan, "ls-remote", "--", plan.remote, f"refs/heads/{plan.run.branch}").partition(
        "\t"
    )[0]


def _read_back(plan: Plan, number: int) -> Published:
    pull: Pull = _ask(plan, "GET", f"/pulls/{number}")
    facts = {
        "the remote's branch is not at the run's commit": _on_the_remote(plan) == plan.commit,
        "it is not open": pull.get("state") == "open",
        "it does not show the run's commit yet": pull.get("head", {}).get("sha") == plan.commit,
        "it is not a labelled draft": plan.tag == "verified"
        or (pull.get("draft") and LABEL in _labels(pull)),
    }
    if wrong := [problem for problem, holds in facts.items() if not holds]:
        raise Unconfirmed(f"pull request {number} exists, but {' and '.join(wrong)}")
    return Published(
        run=plan.run.id,
        tag=plan.tag,
        remote=plan.remote,
        branch=plan.run.branch,
        commit=plan.commit,
        number=number,
        url=pull["html_url"],
        draft=bool(pull.get("draft")),
    )


def _files_with_secrets(git: Git, state: RunState, commit: str) -> list[str]:
    """In any commit, since a push takes them all along."""
    plainly = ("--format=", "--patch", "--no-prefix", "--no-color", "--no-ext-diff", "--no-textconv")
    patches = git.text("log", *plainly, f"{state.started.base}..{commit}").split("\n+++ ")[1:]
    known, mask = finder(state.secrets), masker(state)
    files: list[str] = []
    for path, *lines in (patch.split("\n") for patch in patches):
        added = "\n".join(line[1:] for line in lines if line.startswith("+"))
        files += [mask(path)] if holds_secret(added) or any(known(added)) else []
    return list(dict.fromkeys(files))


def _github_remote(git: Git, wanted: str | None) -> tuple[str, GitHub]:
    names = sorted(git.text("remote").splitlines(), key=lambda name: name != "origin")
    if wanted and wanted not in names:
        raise Refusal(f"there is no remote {wanted!r}; this repository has {', '.join(names) or 'none'}")
    for name in [wanted] if wanted else names:
        # As written, and as `insteadOf` rewrites it: either may be the one that names GitHub.
        written = git.text("config", "--default=", f"remote.{name}.url")
        if github := GitHub.of({"origin": written, "rewritten": git.text("remote", "get-url", "--", name)}):
            return name, github
    raise Refusal(
        "no remote is on GitHub; push the branch yourself, and use `countersign report --format md`"
    )


def _open_pull(plan: Plan) -> Pull | None:
    owner = plan.github.repository.partition("/")[0]
    query = urlencode({"head": f"{owner}:{plan.run.branch}", "state": "open"})
    return next(iter(_ask(plan, "GET", f"/pulls?{query}")), None)


def _ask(plan: Plan, method: str, path: str, body: object = None) -> Any:
    response = plan.github.request(method, plan.github.path + path, body)
    if response.status not in (200, 201) or response.body is None:
        raise Unconfirmed(response.trouble)
    return response.body


def _labels(pull: Pull) -> list[str]:
    return [label["name"] for label in pull.get("labels", ())]


def _with_remote(plan: Plan, *arguments: str) -> str:
    """With the user's own credentials and terminal. Hooks stay off: they could run what an agent wrote."""
    command = ["git", "-C", str(plan.run.repository.root), "-c", f"core.hooksPath={os.devnull}", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise GitError(f"git {arguments[0]} failed: {' '.join(done.stderr.split())}")
    return done.stdout
