"""The real boundary over a real repository, with simulated runs in place of sandboxes."""

import re
from collections import Counter
from datetime import UTC, datetime

from countersign.agents.briefs import Brief, Check, Report
from countersign.agents.models.records import Reply
from countersign.agents.models.scripted import calls, says
from countersign.sandboxes.git import Repository
from countersign.sandboxes.receipts import Receipt, Results, Step
from countersign.verifiers.auditor.conversation import CheckConditions
from countersign.verifiers.case import Case
from support.repos import make_repo

CHECK = "pytest -q"


def receipt(id="r1", command=CHECK, statuses=None, exit_code=None, tree="", purpose="work", **more):
    """Given `statuses`, the exit code is the one that pytest would give."""
    if exit_code is None:
        exit_code = int("failed" in (statuses or {}).values())
    usual = {
        "agent": "a1",
        "output": "",
        "tree_before": tree,
        "tree_after": tree,
        "started_at": datetime(2026, 1, 1, tzinfo=UTC),
        "seconds": 1,
        "steps": (Step(command=command, exit_code=exit_code),),
        "tests": None if statuses is None else Results(runners=("pytest",), statuses=statuses),
    }
    return Receipt(id=id, command=command, exit_code=exit_code, purpose=purpose, **usual | more)


class Project:
    """A base, and a change to its source."""

    def __init__(self, folder):
        files = {"lib.py": "def f():\n    return 1\n", "tests/test_lib.py": "def test_a(): ...\n"}
        self.repository = Repository.open(make_repo(folder, files))
        self.base = self.repository.tree_of(self.repository.head())
        self.tree = self.repository.edit(self.base, {"lib.py": b"def f():\n    return 2\n"})

    def case(self, report=None, **more):
        brief = Brief(task="Make f return 2.", checks=(Check(command=CHECK),))
        usual = {"brief": brief, "base": self.base, "tree": self.tree, "root_checks": (CHECK,)}
        return Case(agent="a1", report=report or Report(summary="Done."), **usual | more)


class SimulatedBench:
    """`behave(tree, command, attempt)` gives the arguments for `receipt`."""

    def __init__(self, repository, behave):
        self.repository, self.behave = repository, behave
        self.made, self.receipts, self._ids = {}, {}, Counter(r=100)

    def runs(self, tree, command, purpose, at_least=1, within=None):
        made = self.made.setdefault((tree, command), [])
        while len(made) < at_least:
            made.append(self._file(command, tree, purpose, **self._result(tree, command, len(made))))
        return tuple(made)

    def _result(self, tree, command, attempt):
        """A test that was planted to fail does so."""
        if planted := re.search(rb"(\w+) = _planted", self.repository.read(tree, "tests/test_lib.py") or b""):
            return {"statuses": {f"tests/test_lib.py::{planted[1].decode()}": "failed"}}
        return self.behave(tree, command, attempt)

    def look_up(self, tree, request, answer, holds):
        return self._file(request, tree, "lookup", exit_code=int(not holds))

    def new_id(self, prefix):
        self._ids[prefix] += 1
        return f"{prefix}{self._ids[prefix]}"

    def _file(self, command, tree, purpose, **more):
        made = receipt(self.new_id("r"), command, tree=tree, purpose=purpose, **more)
        self.receipts[made.id] = made
        return made


class ScriptedAuditor:
    """Gives one answer to everything: a dict as a tool call, or text."""

    steps, conditions = 0, CheckConditions(seconds=60)

    def __init__(self, answer=None, context_tokens=None):
        self.answer, self.context_tokens = {} if answer is None else answer, context_tokens
        self.asked = []

    def ask(self, messages, tools, purpose):
        self.asked.append(list(messages))
        message = says(self.answer) if isinstance(self.answer, str) else calls("answer", self.answer)
        return Reply(model="auditor", message=message)
