"""Run the steps of action.yml as GitHub's runner does, against a GitHub on loopback."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

import yaml

from support.github import NOT_FOUND, FakeGitHub

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
TOKEN, BOT = "ghs_" + "k9Z3" * 9, "github-actions[bot]"
LONGEST_COMMENT, LONGEST_SUMMARY = 65_536, 1024 * 1024


class GitHubWithComments(FakeGitHub):
    """Also has one pull request's comments, and collaborators. Its token is a workflow's."""

    def __init__(self):
        super().__init__(token=TOKEN)
        self.comments, self.permissions, self.may_write = [], {"owner": "admin"}, True

    def __enter__(self):
        super().__enter__()
        known = self._server.RequestHandlerClass
        self._server.RequestHandlerClass = type("Handler", (known,), {"do_PATCH": known.do_GET})
        return self

    def add_comment(self, login, body):
        self.comments.append(
            {"id": 1000 + len(self.comments), "user": login and {"login": login}, "body": body}
        )
        return self.comments[-1]

    def answer(self, method, path, headers, body):
        found = re.search(r"/issues/(?:\d+/comments|comments/(\d+))$", urlsplit(path).path)
        if not found or self.faults or headers.get("Authorization") != f"Bearer {TOKEN}":
            return super().answer(method, path, headers, body)
        self.requests.append((method, path, headers, body))
        if method == "GET":
            return self._page_of_comments(parse_qs(urlsplit(path).query))
        if not self.may_write:
            return 403, {}, {"message": "Resource not accessible by integration"}
        if len(body["body"]) > LONGEST_COMMENT:
            return 422, {}, {"message": "Validation Failed", "errors": [{"message": "Body is too long"}]}
        if method == "POST":
            return 201, {}, self.add_comment(BOT, body["body"])
        for comment in self.comments:  # A token that may write can edit anyone's.
            if comment["id"] == int(found[1]):
                comment["body"] = body["body"]
                return 200, {}, comment
        return NOT_FOUND

    def _page_of_comments(self, query):
        size, page = min(int(query.get("per_page", [30])[0]), 100), int(query.get("page", [1])[0])
        link = f'<{self.url}/repositories/1/issues/7/comments?per_page={size}&page={page + 1}>; rel="next"'
        more = {"Link": link} if page * size < len(self.comments) else {}
        return 200, more, self.comments[(page - 1) * size : page * size]

    def _collaborators(self, login, *_):
        """Everyone may read a public repository. An app is no user."""
        if login.endswith("[bot]"):
            return NOT_FOUND
        return 200, {}, {"permission": self.permissions.get(login, "read")}


def commands_in(log):
    """(name, properties, message) of each that the runner would obey, in the new form or the old."""
    found = []
    for line in re.split(r"\r\n?|\n", log):
        if new := re.match(r"\s*::([\w-]+)(?: (.*?))?::(.*)", line):
            pairs = (pair.split("=", 1) for pair in (new[2] or "").split(",") if "=" in pair)
            found.append((new[1], {name: unquote(value) for name, value in pairs}, unquote(new[3])))
        elif old := re.search(r"##\[([\w-]+).*?\](.*)", line):
            found.append((old[1], {}, old[2]))
    return found


def variables_for(github, folder, *, head, actor="owner", fork=True, event="pull_request_target"):
    """Those that the runner sets for a job on pull request 7."""
    sides = {"head": {"sha": head, "repo": {"id": 2 if fork else 1}}, "base": {"repo": {"id": 1}}}
    (folder / "event.json").write_text(json.dumps({"pull_request": {"number": 7, **sides}}))
    return {
        "GITHUB_API_URL": github.url,
        "GITHUB_SERVER_URL": "https://github.com",
        "GITHUB_REPOSITORY": github.repository,
        "GITHUB_EVENT_NAME": event,
        "GITHUB_EVENT_PATH": str(folder / "event.json"),
        "GITHUB_TRIGGERING_ACTOR": actor,
        "GITHUB_RUN_ID": "42",
        "GITHUB_OUTPUT": str(folder / "output"),
        "GITHUB_STEP_SUMMARY": str(folder / "summary"),
        "RUNNER_TEMP": str(folder),
    }


@dataclass
class Ran:
    passed: bool = True
    log: str = ""
    summary: str = ""
    outputs: dict = field(default_factory=dict)
    artifacts: dict = field(default_factory=dict)
    """The folder of each, by its name. The upload is the one step that is not really run."""


def run_action(github, checkout, inputs, **event):
    folder, ran = Path(tempfile.mkdtemp(dir=checkout.parent)), Ran()
    variables = variables_for(github, folder, **event) | {"GITHUB_ACTION_PATH": str(_installed(folder))}
    context = {f"inputs.{name}": inputs.get(name, each["default"]) for name, each in ACTION["inputs"].items()}
    context |= {"github.token": TOKEN, "!cancelled()": "true"}
    for step in ACTION["runs"]["steps"]:
        if not (_filled(step["if"], context) if "if" in step else ran.passed):
            continue
        if "uses" in step:
            name, path = (_filled(step["with"][key], context) for key in ("name", "path"))
            ran.artifacts[name] = Path(path)
            continue
        for name in ("output", "summary"):
            (folder / name).write_text("")
        done = subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", _filled(step["run"], context)],
            cwd=checkout,
            env=os.environ
            | variables
            | {key: _filled(text, context) for key, text in step.get("env", {}).items()},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        ran.passed, ran.log = not done.returncode, ran.log + done.stdout.decode()
        ran.summary += (folder / "summary").read_text()
        for line in (folder / "output").read_text().splitlines():
            name, value = line.split("=", 1)
            context[f"steps.{step['id']}.outputs.{name}"] = value
    assert len(ran.summary.encode()) <= LONGEST_SUMMARY
    ran.outputs = {name: _filled(each["value"], context) for name, each in ACTION["outputs"].items()}
    return ran


def _filled(text, context):
    """Expressions of names, strings, `&&` and `||`."""

    def value(expression):
        for choice in expression[1].split("||"):
            terms = [term.strip() for term in choice.split("&&")]
            values = [term.strip("'") if term.startswith("'") else context.get(term, "") for term in terms]
            if all(values):
                return values[-1]
        return ""

    return re.sub(r"\$\{\{(.*?)\}\}", value, text)


def _installed(folder):
    """The action's folder, where `make install` finds this environment and has nothing to download."""
    action = folder / "action"
    shutil.copytree(ROOT / "requirements", action / "requirements")
    for name in ("Makefile", "pyproject.toml"):
        shutil.copy(ROOT / name, action)
    (action / ".venv/bin").mkdir(parents=True)
    (action / ".venv/bin/python").write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    (action / ".venv/bin/python").chmod(0o755)
    for name in ("bin/uv", "installed"):
        (action / ".venv" / name).touch()
    return action
