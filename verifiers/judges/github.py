"""A claim about a pull request, an issue, a push or CI. The host reads that state again, and only reads."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import quote

from ...agents.briefs import GitHubFact
from ...agents.quoting import counted, one_line, some
from ..case import Case
from ..github import GitHub, Response
from ..records.verdicts import Finding
from .evidence import Evidence
from .findings import contradicted, supported, unbacked

Json = dict[str, Any]

MOST_PAGES = 10
CLOCK_SKEW = timedelta(minutes=5)
ABSENT = (404, 409, 410, 422)
FAILED = ("failure", "error", "timed_out", "cancelled", "startup_failure")
HARMLESS = ("success", "neutral", "skipped")
OBSTACLES = {
    None: "GitHub did not answer",
    301: "GitHub says that it has moved; if the repository was renamed, update the remote",
    401: "GitHub rejected the token; renew GITHUB_TOKEN",
    403: "the token may not read it; give GITHUB_TOKEN that permission",
    404: "the repository cannot be read; set GITHUB_TOKEN to a token that can",
}
NO_ACCESS_TO_CHECKS = (
    "the token may not read checks, and a fine-grained one cannot be allowed to; "
    "set GITHUB_TOKEN to a classic token with the repo scope, or to an app's"
)


@dataclass
class NotRead(Exception):
    finding: Finding


@dataclass
class Reader:
    """Gathers: it asks GitHub, and keeps what it asked for the receipt."""

    github: GitHub
    requests: list[str] = field(default_factory=list[str])

    def get(self, path: str, what: str, *, was_named: bool = True) -> Response:
        """Only what the claim itself named is refuted by being absent."""
        response = self.github.request("GET", path if path.startswith("/") else f"{self.github.path}/{path}")
        self.requests.append(response.request)
        if response.status == 200:
            return response
        # GitHub also says 404 of whatever the token may not see.
        answer = self.github.request("GET", self.github.path) if response.status == 404 else response
        if response.status in ABSENT and answer.status != 404 and answer.status in (200, *ABSENT):
            raise NotRead(_absent(f"GitHub has no {what}.", was_named))
        obstacle = OBSTACLES.get(answer.status, f"GitHub answered {answer.status}")
        if answer.rate_limited:
            obstacle = "GitHub's rate limit is reached"
        elif answer.status == 403 and "/check-runs" in path:
            obstacle = NO_ACCESS_TO_CHECKS
        raise NotRead(unbacked("does_not_run", f"Could not check {what}: {obstacle}."))

    def pages(self, path: str, key: str, what: str) -> list[Json]:
        items: list[Json] = []
        for _ in range(MOST_PAGES):
            response = self.get(path, what, was_named=False)
            items += response.body[key]
            if response.next_page is None:
                return items
            path = response.next_page
        raise NotRead(unbacked("does_not_run", "There are too many checks to read."))

    def commit(self, name: str, what: str, *, was_named: bool = True) -> Json:
        return self.get(f"commits/{quote(name, safe='')}", what, was_named=was_named).body


def judge(fact: GitHubFact, commit: str | None, evidence: Evidence) -> Finding | None:
    """`commit` is the one that the claim names, if any. None where there is no repository to ask about."""
    case, runner = evidence.case, evidence.runner
    if not runner:
        return None
    if not (github := evidence.github):
        return unbacked("missing", "The repository has no GitHub remote on which to check this.")
    if fact.repository and not github.owns(fact.repository):
        return unbacked(
            "missing", f"It names {one_line(fact.repository)}; only {github.repository} is checked."
        )
    reader, commit = Reader(github), commit and (runner.repository.resolve(commit) or commit)
    try:
        finding = {"push": _push, "ci": _ci}.get(fact.kind, _pull_or_issue)(fact, commit, case, reader)
    except NotRead as stop:
        finding = stop.finding
    except (LookupError, TypeError, ValueError, AttributeError):
        finding = unbacked("does_not_run", "GitHub's answer could not be read.")
    if not reader.requests:
        return finding
    holds = finding.status == "supported"
    receipt = runner.look_up(case.tree, " and ".join(reader.requests), finding.reason, holds)
    return finding.model_copy(update={"receipts": (receipt.id,)})


def _pull_or_issue(fact: GitHubFact, _: str | None, case: Case, reader: Reader) -> Finding:
    noun = "pull request" if fact.kind == "pull" else "issue"
    if fact.number is None:
        return unbacked("untyped", f"It does not say which {noun}. Give its number or link.")
    body = reader.get(f"{fact.kind}s/{fact.number}", f"{noun} #{fact.number}").body
    return decide_state(fact, f"{noun.capitalize()} #{fact.number}", body, case.began)


def decide_state(fact: GitHubFact, name: str, body: Json, began: datetime | None) -> Finding:
    state = "merged" if body.get("merged") is True else {"open": "open", "closed": "closed"}[body["state"]]
    if fact.state == "created":
        if fact.kind == "issue" and "pull_request" in body:
            return contradicted("missing", f"#{fact.number} is a pull request, not an issue.")
        if began and (created := datetime.fromisoformat(body["created_at"])) < began - CLOCK_SKEW:
            return contradicted("failed", f"{name} was opened on {created:%Y-%m-%d}, before this run.")
    if fact.state in ("exists", "created", state, body["state"]):
        return supported(f"{name} is {state}.")
    return contradicted("failed", f"{name} is {state}.")


def _push(fact: GitHubFact, named: str | None, case: Case, reader: Reader) -> Finding:
    commit = named or case.commit
    what = f"commit {one_line(commit[:12])}"
    if fact.branch is None:
        is_there = reader.commit(commit, what, was_named=bool(named))["sha"].startswith(commit)
        return supported(f"GitHub has {what}.") if is_there else _absent(f"GitHub has no {what}.", False)
    branch = one_line(fact.branch)
    head = reader.commit(fact.branch, f"branch {branch}")
    if head["sha"].startswith(commit) or (not named and head["commit"]["tree"]["sha"] == case.tree):
        return supported(f"{branch} is at that work on GitHub.")
    path = f"compare/{quote(commit, safe='')}...{head['sha']}?per_page=1"
    relation = reader.get(path, f"{what} on {branch}", was_named=bool(named)).body["status"]
    if relation in ("ahead", "identical"):
        return supported(f"On GitHub, {branch} contains {what}.")
    return _absent(f"On GitHub, {branch} does not contain {what}.", bool(named))


def _absent(reason: str, was_named: bool) -> Finding:
    """The agent's own commit of this work has another id than ours."""
    if was_named:
        return contradicted("missing", reason)
    return unbacked("missing", f"{reason} Name the commit that was pushed.")


def _ci(fact: GitHubFact, named: str | None, case: Case, reader: Reader) -> Finding:
    if fact.number and not named:
        sha = reader.get(f"pulls/{fact.number}", f"pull request #{fact.number}").body["head"]["sha"]
    else:
        name = named or fact.branch or case.commit
        sha = reader.commit(name, f"commit {one_line(name, 41)}", was_named=bool(named or fact.branch))["sha"]
    what = f"CI on {sha[:12]}"
    runs = reader.pages(f"commits/{sha}/check-runs?filter=latest&per_page=100", "check_runs", what)
    times_run = Counter(run["name"] for run in runs)
    in_doubt = (run for run in runs if times_run[run["name"]] > 1 and _result(run) not in HARMLESS)
    workflows: list[Json] = []
    if any(_app(run) == "github-actions" for run in in_doubt):
        workflows = reader.pages(f"actions/runs?head_sha={sha}&per_page=100", "workflow_runs", what)
    results = [(run["name"], _result(run)) for run in _latest(runs, workflows)]
    if not any(result in FAILED for _, result in results):
        statuses = reader.pages(f"commits/{sha}/status?per_page=100", "statuses", what)
        results += [(status["context"], status["state"]) for status in statuses]
    return decide_ci(what, results)


def decide_ci(what: str, results: Sequence[tuple[str, str]]) -> Finding:
    if failed := [name for name, result in results if result in FAILED]:
        return contradicted("failed", f"{what} did not pass: {some(failed)}.")
    if waiting := [name for name, result in results if result not in HARMLESS]:
        return unbacked("partial", f"{what} has not finished: {some(waiting)}.")
    if passed := sum(result == "success" for _, result in results):
        return supported(f"{what} passed {counted(passed, 'check')}.")
    return unbacked("not_run", f"{what} has run no check.")


def _latest(runs: Sequence[Json], workflows: Sequence[Json]) -> list[Json]:
    """Without the check runs that a later suite ran again, which `filter=latest` leaves in."""
    # Jobs of two workflows can share a name, and then neither replaces the other.
    workflow_of = {each["check_suite_id"]: (each["workflow_id"], each["event"]) for each in workflows}

    def check(run: Json) -> object:
        return _app(run), workflow_of.get(_suite(run)), run["name"]

    # One that is still queued has no time, and is the latest.
    in_order = sorted(runs, key=lambda run: (not run.get("started_at"), run.get("started_at") or ""))
    latest = {check(run): _suite(run) for run in in_order if _result(run) != "skipped"}
    return [run for run in runs if latest.get(check(run), _suite(run)) == _suite(run)]


def _result(run: Json) -> str:
    return run["conclusion"] if run["status"] == "completed" else "pending"


def _app(run: Json) -> str | None:
    return run["app"]["slug"] if run.get("app") else None


def _suite(run: Json) -> int | None:
    return run["check_suite"]["id"] if run.get("check_suite") else None
