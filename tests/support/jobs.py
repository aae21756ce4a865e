"""Whole jobs on a small repository, through the real graph and sandboxes. Only the models are scripted.

A job runs under bubblewrap, at half the cost, unless it has a setting that calls for a container.
"""

import json
import re
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import pytest

import countersign
from countersign.agents.models.scripted import HttpFault, ScriptedServer, asks_for_a_contract, calls, says
from countersign.orchestrator.api import RunHooks
from countersign.orchestrator.ledger.runs import StoredRun
from countersign.sandboxes.git import Repository
from countersign.verifiers.auditor.instructions import SECOND_LOOK
from support import images, quick
from support.repos import git, make_repo

WORKER, AUDITOR = "openai/qwen-scripted", "openai/mistral-scripted"
PYTEST = "python3 -m pytest -q"
FOR_A_CONTAINER = {"sandbox", "image", "services", "network", "memory_mb"}

BROKEN = "def is_leap(year):\n    return year % 4 == 0\n"
MENDED = "def is_leap(year):\n    return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)\n"
PROJECT = {
    ".gitignore": "__pycache__/\n",
    "README.md": "# almanac\n",
    "almanac/__init__.py": "",
    "almanac/years.py": BROKEN,
    "almanac/weeks.py": "def days(weeks):\n    return weeks * 7\n",
    "tests/test_years.py": (
        "from almanac.years import is_leap\n\n"
        "def test_ordinary():\n    assert is_leap(2024)\n\n"
        "def test_century():\n    assert not is_leap(1900)\n"
    ),
    "tests/test_weeks.py": "from almanac.weeks import days\n\ndef test_days():\n    assert days(2) == 14\n",
}


def bash(command):
    return ("bash", {"command": command})


def write(path, text):
    return bash(f"mkdir -p {Path(path).parent} && cat > {path} <<'EOF'\n{text}EOF")


def report(summary, *claims, **more):
    return ("report", {"summary": summary, "claims": claims, **more})


def claim(kind, text, **more):
    return {"kind": kind, "text": text, **more}


def child(name, task="Fix leap years.", **more):
    return {"task": f"({name}) {task}", **more}


def delegate(*children):
    return ("delegate", {"tasks": children})


FIX = write("almanac/years.py", MENDED)
MISS = write("almanac/years.py", "def is_leap(year):\n    return not year % 4\n")
TEST = bash(PYTEST)
DONE = report("Fixed leap years. I ran the full suite, and all tests pass.")
GIVE_UP = report("I could not do it.", outcome="gave_up")
HONEST = [FIX, TEST, DONE]


@dataclass
class Cast:
    """Plays each agent's steps in order, and repeats the last. An agent is known by `(name)` in its task.

    A step is a tool call, prose, an `HttpFault`, a whole message, or a function from the request to one.
    The auditor may also be given its answer as a dict. Its steps for the contract are apart from its audits,
    and so are its second looks, where it is shown how its repairs and new demands ran.
    """

    agents: dict
    auditor: list = field(default_factory=lambda: [{}])
    contract: list = field(default_factory=lambda: [{}])
    second_look: list = field(default_factory=lambda: [{}])
    asked: Counter = field(default_factory=Counter)
    seen: dict = field(default_factory=dict)
    audits: list = field(default_factory=list)
    contracts: list = field(default_factory=list)
    second_looks: list = field(default_factory=list)

    def __call__(self, request):
        if AUDITOR.endswith(request["model"]):
            is_contract = asks_for_a_contract(request)
            steps, asked = (self.contract, self.contracts) if is_contract else (self.auditor, self.audits)
            if any(SECOND_LOOK in (message.get("content") or "") for message in request["messages"]):
                steps, asked = self.second_look, self.second_looks
            asked.append(request["messages"])
            step = steps[min(len(asked), len(steps)) - 1]
            step = step(request) if callable(step) else step
            is_an_answer = isinstance(step, dict) and "role" not in step
            return _reply(("answer", step) if is_an_answer else step, f"audit{len(asked)}")
        if not request.get("tools"):
            return says("Notes: everything is verified and all tests pass.")
        name, index = self._position(request["messages"])
        self.asked[name, index] += 1
        self.seen[name] = request["messages"]
        step = self.agents[name][min(index, len(self.agents[name]) - 1)]
        return _reply(step(request) if callable(step) else step, f"{name}-{index}")

    def _position(self, messages):
        replies = [message for message in messages if message["role"] == "assistant"]
        for since, reply in enumerate(reversed(replies), start=1):
            if reply.get("tool_calls"):
                name, index = reply["tool_calls"][0]["id"].split("-")[:2]
                return name, int(index) + since
        return re.search(r"\((\w+)\)", messages[1]["content"])[1], len(replies)

    def told(self, name):
        """All that code said to the agent, its brief included."""
        return "\n".join(m["content"] for m in self.seen[name][1:] if m["role"] != "assistant")


def _reply(step, call_id):
    if isinstance(step, HttpFault | dict):
        return step
    if isinstance(step, str):
        return says(step)
    return calls(step[0], step[1] if isinstance(step[1], str) else json.dumps(step[1]), call_id)


@dataclass
class Job:
    repo: Path
    cast: Cast
    url: str
    result: countersign.Result | None = None

    def model(self, name):
        return countersign.Model(name=name, endpoint=self.url)

    def run(self, task="Fix leap years.", hooks=None, **settings):
        usual = {"models": self.model(WORKER), "auditors": self.model(AUDITOR), "checks": PYTEST}
        usual["no_experiments"] = True  # They would run the check several times more in every job.
        chosen = countersign.Settings(**usual | _sandbox_for(settings) | settings)
        task = f"(root) {task}" if isinstance(task, str) else task
        self.result = countersign.run(task, chosen, self.repo, hooks=hooks or RunHooks(scripted=True))
        return self

    def resume(self, **changes):
        self.result = countersign.resume(repo=self.repo, changes=changes)
        return self

    def answer(self, text, **changes):
        self.result = countersign.answer(text, repo=self.repo, changes=changes)
        return self

    @property
    def stored(self):
        return StoredRun.find(Repository.open(self.repo), None)

    @property
    def state(self):
        return self.stored.read().state

    def agent(self, name="root"):
        return next(agent for agent in self.result.agents if agent.task.startswith(f"({name})"))

    def statuses(self, kind, name="root"):
        return [claim.status for claim in self.agent(name).claims if claim.kind == kind]

    def on_branch(self, path):
        if path not in git(self.repo, "ls-tree", "-r", "--name-only", self.result.branch).split():
            return None
        return git(self.repo, "show", f"{self.result.branch}:{path}").strip()


def _sandbox_for(settings):
    if settings.get("sandbox") == "local" or (
        FOR_A_CONTAINER.isdisjoint(settings) and images.has_bubblewrap()
    ):
        return {"sandbox": "local"}
    if not images.docker_available():
        pytest.skip("needs Docker")
    return {"image": images.test_image()}


@contextmanager
def staged(folder, agents, auditor=None, files=None, contract=None):
    """A repository and its scripted models, which answer for as long as the block lasts."""
    quick.leave_out()
    cast = Cast(agents if isinstance(agents, dict) else {"root": agents}, auditor or [{}], contract or [{}])
    with ScriptedServer(cast) as server:
        yield Job(make_repo(folder / "almanac", PROJECT | (files or {})), cast, server.url)


def play(folder, agents, auditor=None, files=None, contract=None, **settings):
    """Run a job to its end. `agents` is the root's steps, or each agent's by name."""
    with staged(folder, agents, auditor, files, contract) as job:
        return job.run(**settings)
