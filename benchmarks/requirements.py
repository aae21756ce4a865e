"""A job of many requirements over 20 children: its cost, and what kills do to it. The models are scripted.

Usage: python benchmarks/requirements.py REQUIREMENTS [--calls N] [--kills N] [--seed N]

It runs under bubblewrap. `--calls` spreads the children over that many `delegate` calls and merges.
With `--kills` the job runs a second time, is killed that often, and must end as the first did.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from countersign.agents.models.scripted import ScriptedServer, asks_for_a_contract, calls
from countersign.orchestrator.ledger import events
from countersign.orchestrator.ledger.runs import StoredRun
from countersign.sandboxes.git import Repository
from countersign.verifiers.contract.instructions import ONE_PART

CHILDREN = 20
COUNTERSIGN = [sys.executable, "-m", "countersign"]


def text_of(number):
    return f"Write the number {number} in item{number}.txt."


def script(requirements, delegations):
    def numbers_in(text):
        return [int(number) for number in dict.fromkeys(re.findall(r"Write the number (\d+) in", text))]

    def root(messages):
        done, each = sum(message["role"] == "tool" for message in messages), CHILDREN // delegations
        if done == delegations:
            return "report", {"summary": "Write all the items"}
        ids = re.findall(r"^- (q\d+): ", messages[1]["content"], re.MULTILINE)
        share = requirements // CHILDREN
        parts = range(done * each, (done + 1) * each)
        tasks = [{"task": f"Do part {n}.", "requirements": ids[n * share : (n + 1) * share]} for n in parts]
        return "delegate", {"tasks": tasks}

    def child(messages):
        mine = numbers_in(" ".join(re.findall(r"^- q\d+: .*", messages[1]["content"], re.MULTILINE)))
        if messages[-1]["role"] == "tool" and "] exit 0" in messages[-1]["content"]:
            return "report", {"summary": f"Write the items {mine[0]} to {mine[-1]}"}
        return "bash", {"command": "; ".join(f"echo {n} > item{n}.txt" for n in mine)}

    def answer(request):
        messages = request["messages"]
        if asks_for_a_contract(request):
            asked = numbers_in(messages[1]["content"].rpartition(ONE_PART)[2]) if len(messages) == 2 else []
            entries = [{"text": text_of(n), "command": f"grep -qx {n} item{n}.txt"} for n in asked]
            return calls("answer", {"requirements": entries})
        if "mistral" in request["model"]:
            return calls("answer", {})
        name, arguments = (child if "Do part" in messages[1]["content"] else root)(messages)
        return calls(name, arguments, f"call{len(messages)}")

    return answer


def play(requirements, delegations, kill_at=()):
    """`kill_at` counts the ledger's records."""
    answer = script(requirements, delegations)

    def forgetting(request):
        server.requests.clear()
        return answer(request)

    with (
        tempfile.TemporaryDirectory() as repo,
        tempfile.TemporaryFile() as said,
        ScriptedServer(forgetting) as server,
    ):
        git = ["git", "-C", repo, "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid"]
        for words in (["init", "-q"], ["commit", "-q", "--allow-empty", "-m", "Start"]):
            subprocess.run([*git, *words], check=True)
        task = "# Items\n\n" + "\n".join(f"- {text_of(number)}" for number in range(1, requirements + 1))
        command = ["run", task, "--sandbox", "local", "--check", "test ! -e broken"]
        for flag, model in (("--model", "openai/qwen-scripted"), ("--auditor", "openai/mistral-scripted")):
            command += [flag, model, "--endpoint", f"{model}={server.url}"]

        def start(words):
            quiet = {"stdout": said, "stderr": said}
            return subprocess.Popen([*COUNTERSIGN, *words, "--repo", repo], **quiet)

        process, in_the_contract = start(command), 0
        for records in kill_at:
            while process.poll() is None and records_in(repo) < records:
                time.sleep(0.01)
            assert process.poll() is None, "it ended before it could be killed"
            process.kill()
            process.wait()
            root = StoredRun.find(Repository.open(Path(repo)), None).read().state.root
            in_the_contract += not root or root.awaits_contract
            process = start(["resume"])
        _, status, used = os.wait4(process.pid, 0)
        said.seek(0)
        assert status == 0, said.read().decode()[-3000:]
        stored = StoredRun.find(Repository.open(Path(repo)), None)
        shown = subprocess.run(
            [*COUNTERSIGN, "show", "--json", "--repo", repo], capture_output=True, check=False
        )
        log = subprocess.run(
            [*git, "log", "--topo-order", "--format=%T %s", stored.branch], capture_output=True, check=True
        )
        size = (stored.folder / "ledger.jsonl").stat().st_size
        return json.loads(shown.stdout), log.stdout, stored.read().entries, used, size, in_the_contract


def records_in(repo):
    return sum(
        path.read_bytes().count(b"\n") for path in Path(repo).glob(".git/countersign/runs/*/ledger.jsonl")
    )


def checks_in(entries):
    receipts = [entry.event.receipt for entry in entries if isinstance(entry.event, events.Ran)]
    runs = Counter((one.tree_before, one.command, one.purpose) for one in receipts if one.purpose != "work")
    assert len({run[:2] for run in runs}) == runs.total(), "a check ran twice on one tree"
    return sum(purpose == "requirement" for _, _, purpose in runs)


def must_run(requirements, delegations):
    """Each on the base and at its child's edge; at each merge, all that are shown by then; and one on the
    base of each child that starts after a merge. The root reports on the last merge's tree."""
    each = CHILDREN // delegations
    at_merges = sum(requirements * merge // delegations for merge in range(1, delegations + 1))
    return requirements + (requirements if each > 1 else 0) + at_merges + CHILDREN - each


def ending(result):
    tags = [(agent["task"], agent["tag"]) for agent in result["agents"]]
    return tags, [(one["id"], one["text"], one["status"]) for one in result["requirements"]]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "requirements", type=int, choices=range(CHILDREN, 1001, CHILDREN), metavar="REQUIREMENTS"
    )
    parser.add_argument("--calls", type=int, default=1, choices=(1, 2, 4, 5, 10, 20))
    parser.add_argument("--kills", type=int, default=0)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    result, log, entries, used, size, _ = play(given.requirements, given.calls)
    assert [one["status"] for one in result["requirements"]] == ["shown"] * given.requirements
    tags = [(agent["tag"], agent["reasons"]) for agent in result["agents"]]
    assert tags == [("verified", [])] * (1 + CHILDREN), tags
    checks, seconds = checks_in(entries), used.ru_utime + used.ru_stime
    assert checks == must_run(given.requirements, given.calls), checks
    print(
        f"scripted: {given.requirements} requirements, {given.calls} merges: {checks:,} checks, none twice; "
        f"{seconds:.1f} CPU-s, peak {used.ru_maxrss / 1024:.0f} MB, ledger {size / 2**20:.1f} MB"
    )
    if given.kills:
        chance = random.Random(given.seed)
        written = max(entry.number for entry in entries if isinstance(entry.event, events.ContractWritten))
        early = given.kills // 3
        moments = chance.sample(range(4, written), early) + chance.sample(
            range(written, len(entries) - 10), given.kills - early
        )
        again, log_again, entries, _, _, in_the_contract = play(
            given.requirements, given.calls, sorted(moments)
        )
        assert (ending(again), log_again, checks_in(entries)) == (ending(result), log, checks)
        print(f"{given.kills} kills, {in_the_contract} during the contract: nothing differs")


if __name__ == "__main__":
    main()
