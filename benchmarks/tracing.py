"""Time `why` and the page on a simulated run of 200 agents and 10,000 receipts.

The ledger is generated, not played: no model or sandbox is involved. Needs Chromium.
Usage: python benchmarks/tracing.py
"""

import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from unittest import mock

from countersign.agents.briefs import Brief, Report
from countersign.agents.models.records import Reply, Usage
from countersign.agents.models.scripted import calls
from countersign.orchestrator.config.settings import Settings
from countersign.orchestrator.ledger import events
from countersign.orchestrator.ledger.file import LedgerFile
from countersign.orchestrator.ledger.known_secrets import fingerprint
from countersign.orchestrator.ledger.runs import StoredRun
from countersign.sandboxes.git import Repository
from countersign.sandboxes.receipts import Receipt, Results
from countersign.verifiers.records.verdicts import Claim, Verdict

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.browser import chromium
from support.repos import make_repo

AGENTS, RECEIPTS_EACH, CHILDREN_EACH, REPEATS = 200, 50, 6, 5
WORDS = (
    "collected",
    "items",
    "tests/test_shop.py",
    "PASSED",
    "assert",
    "in",
    "0.12s",
    "return",
    "self",
    "\n",
)


class Simulation:
    def __init__(self, repository):
        self.run = StoredRun.new(repository)
        self.run.folder.mkdir(parents=True)
        self.ledger, self.chance = LedgerFile(self.run.folder), random.Random(5)
        self.receipts, self.claims = count(1), count(1)
        self.commit, self.tree = repository.head(), repository.tree_of("HEAD")

    def play(self):
        settings = Settings(models="worker", auditors="auditor", checks="pytest")
        where = {
            "sandbox": "simulated",
            "environment": "",
            "secrets": (fingerprint("a secret of some length"),),
        }
        self.ledger.append(
            events.RunStarted(run=self.run.id, task="Simulate", settings=settings, base=self.commit, **where)
        )
        self.agent(1, None)
        self.ledger.append(events.RunEnded(tag="verified", outcome="done", commit=self.commit))

    def agent(self, number, parent):
        name, record, at = f"a{number}", self.ledger.append, {"commit": self.commit, "tree": self.tree}
        prompt = {"model": "worker", "system": self.text(130), "opening": self.text(80)}
        record(
            events.AgentStarted(agent=name, parent=parent, brief=Brief(task=self.text(12)), **at, **prompt)
        )
        first = (number - 1) * CHILDREN_EACH + 2
        below = []
        if children := range(first, min(first + CHILDREN_EACH, AGENTS + 1)):
            self.reply(name, "delegate", {"tasks": []})
            below = [self.agent(child, name) for child in children]
            merged = tuple(events.Handover(child=f"a{one}", merged=True, tree=self.tree) for one in children)
            record(events.Gathered(agent=name, handovers=merged, commit=self.commit, text=self.text(200)))
        cited = tuple([self.command(name, tested=step % 5 == 4) for step in range(RECEIPTS_EACH)][-3:])
        self.reply(name, "report", {"summary": "Done."})
        record(events.Reported(agent=name, report=Report(summary=self.text(60)), **at))
        common = {
            "agent": name,
            "status": "supported",
            "source": "listed",
            "tree": self.tree,
            "receipts": cited,
        }
        claims = tuple(
            Claim(
                id=f"c{next(self.claims)}",
                kind=kind,
                text=self.text(12),
                reason=self.text(15),
                rests_on=tuple(theirs[place].id for theirs in below),
                **common,
            )
            for place, kind in enumerate(("completion", "verification", "state"))
        )
        verdict = Verdict(tag="verified", base=self.tree, tree=self.tree, accepted=True, claims=claims)
        record(events.Judged(agent=name, verdict=verdict, move="pass_up", outcome="done", message=""))
        return claims

    def command(self, agent, tested):
        name, command = f"r{next(self.receipts)}", self.text(10)
        self.reply(agent, "bash", {"command": command})
        self.ledger.append(events.CommandStarted(agent=agent, receipt=name, command=command))
        tests = Results(runners=("pytest",), statuses={f"tests/a.py::test_{n}": "passed" for n in range(20)})
        trees = {"tree_before": self.tree, "tree_after": self.tree}
        output = self.text(min(3000, int(self.chance.expovariate(1 / 130))))
        result = {"exit_code": 0, "output": output, "tests": tests if tested else None, "seconds": 0.1}
        who = {"id": name, "agent": agent, "purpose": "work", "started_at": datetime.now(UTC)}
        self.ledger.append(events.Ran(receipt=Receipt(command=command, **who, **trees, **result)))
        return name

    def reply(self, agent, tool, arguments):
        usage = Usage(input_tokens=9000, output_tokens=120, cost=0.01)
        reply = Reply(model="worker", message=calls(tool, arguments), usage=usage)
        self.ledger.append(events.Replied(agent=agent, role="worker", reply=reply))

    def text(self, words):
        return " ".join(self.chance.choices(WORDS, k=words))


def timed(label, action, repeats=REPEATS):
    walls, before = [], resource.getrusage(resource.RUSAGE_CHILDREN)
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        walls.append(time.perf_counter() - start)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    busy = (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) / repeats
    print(
        f"{label:18} median {statistics.median(walls):.2f} s" + (f", CPU {busy:.2f} s" if busy > 0.01 else "")
    )


def main(folder):
    repo, page = make_repo(folder / "repo", {"a.py": ""}), folder / "report.html"
    simulation = Simulation(Repository.open(repo))
    with mock.patch("os.fsync"):
        simulation.play()
    ledger = simulation.ledger
    print(f"simulated: {ledger.count:,} records, {ledger.path.stat().st_size / 1e6:.0f} MB")

    # As in an installed copy, bytecode is cached: the first call, which is not timed, writes it.
    environment = os.environ | {
        "PYTHONDONTWRITEBYTECODE": "",
        "PYTHONPYCACHEPREFIX": str(folder / "bytecode"),
    }

    def command(*words):
        line = [sys.executable, "-m", "countersign", *words, "--repo", repo]
        return lambda: subprocess.run(line, check=True, stdout=subprocess.DEVNULL, env=environment)

    command("why")()
    timed("why", command("why"))
    timed("why --json", command("why", "--json"))
    timed("writing the page", command("report", "--output", page), repeats=1)
    with chromium() as browser:
        tabs = [browser.new_page() for _ in range(REPEATS)]

        def open_page():
            tab = tabs.pop()
            tab.goto(page.as_uri())
            tab.evaluate("() => new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))")

        timed("opening the page", open_page)
    print(f"the page has {page.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
