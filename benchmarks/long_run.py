"""Host memory and leftover containers after a long, wide run in Docker. The models are scripted.

Usage: python benchmarks/long_run.py IMAGE [AGENTS] [STEPS_EACH]
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from countersign.agents.models.scripted import ScriptedServer, calls


def main(image, agents=100, steps=50):
    leads = 9
    workers_each = (agents - 1 - leads) // leads

    def answer(request):
        server.requests.clear()
        if "mistral" in request["model"]:
            return calls("answer", {})
        name = re.search(r"Be (\w+)", request["messages"][1]["content"])[1]
        step = sum(message["role"] == "assistant" for message in request["messages"])
        below = {"root": [f"lead{n}" for n in range(leads)]}.get(name, [])
        below = [f"w{name[4:]}x{n}" for n in range(workers_each)] if name.startswith("lead") else below
        if step == 0 and below:
            tasks = [{"task": f"Be {other}.", "checks": [f"test -s {other}.txt"]} for other in below]
            return calls("delegate", {"tasks": tasks}, f"{name}-{step}")
        if step < steps - 1:
            return calls(
                "bash", {"command": f"seq {step}000 {step}400; echo {step} >> {name}.txt"}, f"{name}-{step}"
            )
        return calls("report", {"summary": "Done."}, f"{name}-{step}")

    with tempfile.TemporaryDirectory() as repo, ScriptedServer(answer) as server:
        identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid"]
        for words in (["init", "-q"], [*identity, "commit", "-q", "--allow-empty", "-m", "Start"]):
            subprocess.run(["git", "-C", repo, *words], check=True)
        command = [sys.executable, "-m", "countersign", "run", "Be root.", "--repo", repo, "--json"]
        command += ["--check", "test -s root.txt", "--image", image]
        for flag, model in (("--model", "openai/qwen-scripted"), ("--auditor", "openai/mistral-scripted")):
            command += [flag, model, "--endpoint", f"{model}={server.url}"]
        started = time.monotonic()
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        result = json.load(process.stdout)
        peak_kb = os.wait4(process.pid, 0)[2].ru_maxrss
        seconds = time.monotonic() - started
        stored = [path for path in Path(repo, ".git/countersign").rglob("*") if path.is_file()]
        ledger = next(path for path in stored if path.name == "ledger.jsonl").read_bytes()
        size = sum(path.stat().st_size for path in stored)

    label = f"label=countersign.run={result['run']}"
    left = subprocess.run(
        ["docker", "ps", "-aq", "-f", label], capture_output=True, check=True
    ).stdout.split()
    verified = sum(agent["tag"] == "verified" for agent in result["agents"])
    taken = ledger.count(b'"role":"worker"')
    print(f"scripted: {taken:,} steps, {len(result['agents'])} agents, {verified} verified, {seconds:.0f} s")
    print(f"peak memory {peak_kb / 1024:.0f} MB, ledger {size / 2**20:.1f} MB, containers left {len(left)}")


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
