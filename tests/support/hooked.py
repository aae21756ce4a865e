"""Install the hook in a HOME of its own, and send it events as a host does."""

import json
import os
import subprocess
from pathlib import Path
from unittest import mock

from countersign.orchestrator.hooks import HOSTS
from support.cli import countersign
from support.sessions import TASK, claude, result, save, text, use

RED, GREEN = ("Exit code 1\n1 failed in 0.1s", True), ("3 passed in 0.1s", False)


def session(closing, *runs, **more):
    """Claude Code's records of an edit, some runs of pytest, and a report."""
    records = [
        claude("user", TASK, **more),
        claude("assistant", use("w", "Write", file_path="money.py", content="CENT = 1"), **more),
        claude("user", result("w", "Written."), **more),
    ]
    for number, (output, failed) in enumerate(runs):
        records.append(claude("assistant", use(f"b{number}", "Bash", command="pytest -q"), **more))
        records.append(claude("user", result(f"b{number}", output, is_error=failed), **more))
    return [*records, claude("assistant", text(closing), **more)]


class Hooked:
    def __init__(self, folder):
        self.home, self.folder = folder / "home", folder / "repo"
        self.home.mkdir()
        self.folder.mkdir(exist_ok=True)
        self.transcript = folder / "s1.jsonl"
        self.environment = {"HOME": str(self.home), "PATH": os.environ["PATH"]}

    def countersign(self, *words):
        with mock.patch.dict(os.environ, self.environment, clear=True):
            return countersign("hook", *words)

    def settings_file(self, host, project=None):
        with mock.patch.dict(os.environ, self.environment, clear=True):
            return HOSTS[host].settings_file(project)

    def install(self, host="claude-code", *flags):
        printed = self.countersign("install", host, "--json", *flags)
        assert printed.status == 0, printed.err
        settings = json.loads(Path(printed.json["file"]).read_bytes())
        self.command = settings["hooks"]["Stop"][-1]["hooks"][0]["command"]
        return self

    def feed(self, payload):
        done = subprocess.run(
            ["sh", "-c", self.command],
            input=payload,
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        self.complaint = done.stderr
        return json.loads(done.stdout or "{}")

    def send(self, name, **fields):
        common = {"session_id": "s1", "cwd": str(self.folder), "transcript_path": str(self.transcript)}
        return self.feed(json.dumps({"hook_event_name": name, **common, **fields}))

    def stop(self, closing, *runs, **fields):
        save(self.transcript, session(closing, *runs))
        return self.send("Stop", last_assistant_message=closing, **fields)

    def sub_agent_says(self, closing, *runs):
        save(self.transcript, [claude("user", TASK)])
        records = session(closing, *runs, isSidechain=True, agentId="a7")
        save(self.transcript.parent / "s1/subagents/agent-a7.jsonl", records)
