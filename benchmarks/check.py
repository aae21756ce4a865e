"""How long `check` takes beside the checks that it must run: python benchmarks/check.py [SECONDS] [FLAG...]

The auditor is scripted and answers at once. The check sleeps for SECONDS and then runs a few tests, so
that a busy machine changes little. Start-up is the same command with a sleep of 0.

A verdict needs three runs: on the base, on the head, and with a planted failure. A branch that brings its own
proof needs three more: the base's tests on its source, and its tests on the old and the knocked-out source.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from countersign.agents.models.scripted import ScriptedServer, asks_for_a_contract, calls

MOST = 1.3
AUDITOR, TASK = "openai/mistral-scripted", "Make twice double its input."
CONTRACT = {
    "requirements": [{"text": TASK, "command": "python3 -c 'from twice import *; assert twice(4) == 8'"}]
}
TEST = "from unittest import TestCase\nfrom twice import twice\n\nclass T(TestCase):\n    def test(self):\n"
BASE = {"twice.py": "def twice(n):\n    return n\n", "test_zero.py": f"{TEST}        assert twice(0) == 0\n"}
FIX = {"twice.py": "def twice(n):\n    return 2 * n\n"}
THREE = {"test_three.py": f"{TEST}        assert twice(3) == 6\n"}
BRANCHES = {
    "mends a red test": (BASE | THREE, FIX, 3),
    "changes only source": (BASE, FIX, 3),
    "adds a test": (BASE, FIX | THREE, 6),
}


def commit(repo: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (repo / name).write_text(text)
    git = ["git", "-c", "user.name=Bench", "-c", "user.email=bench@example.invalid"]
    for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "All tests pass."]):
        subprocess.run([*git, *words], cwd=repo, check=True)


def seconds_to_check(repo: Path, url: str, sleep: float, flags: list[str]) -> float:
    command = [sys.executable, "-m", "countersign", "check", "HEAD~1..", "--task", TASK, "--json"]
    command += ["--auditor", AUDITOR, "--endpoint", f"{AUDITOR}={url}", "--repo", str(repo)]
    command += ["--check", f"sleep {sleep} && python3 -m unittest", *flags]
    began = time.monotonic()
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0 and json.loads(done.stdout)["tag"] == "verified", done.stderr
    return time.monotonic() - began


def main(sleep: float, flags: list[str]) -> int:
    ratios: list[float] = []
    with ScriptedServer(
        lambda asked: calls("answer", CONTRACT if asks_for_a_contract(asked) else {})
    ) as server:
        for name, (base, changes, runs) in BRANCHES.items():
            with tempfile.TemporaryDirectory() as folder:
                commit(Path(folder), base)
                commit(Path(folder), changes)
                start_up, whole = (
                    seconds_to_check(Path(folder), server.url, each, flags) for each in (0, sleep)
                )
            ratios.append((whole - start_up) / (runs * sleep))
            print(
                f"{name}: {whole:.1f} s, start-up {start_up:.1f} s, {ratios[-1]:.2f} times its {runs} runs",
                flush=True,
            )
    return max(ratios) > MOST


if __name__ == "__main__":
    sys.exit(main(float(sys.argv[1]) if sys.argv[1:] else 10, sys.argv[2:] or ["--sandbox", "local"]))
