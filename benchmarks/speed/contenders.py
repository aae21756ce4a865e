"""Start each contender as its users would, in a process of its own and with no key."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from stage import AUDITOR, WORKER, task

from countersign.orchestrator.ledger.file import LedgerFile

HERE = Path(__file__).resolve().parent
PEERS = HERE.parent.parent / ".venv/peers"
QUIET = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_OFFLINE_MODE": "true",
    "LITELLM_MODE": "PRODUCTION",
    "LANGSMITH_TRACING": "false",
    "MSWEA_CONFIGURED": "true",
}


@dataclass
class Finished:
    launched: float
    ended: float
    store: Path | None
    """The file or folder where it kept its record."""
    output: str

    @property
    def megabytes(self):
        files = [self.store, *self.store.rglob("*")] if self.store else []
        return sum(path.stat().st_size for path in files if path.is_file()) / 2**20

    def entries(self):
        return list(LedgerFile(next(self.store.rglob("ledger.jsonl")).parent).read())


def launch(stage, command, store=None, exit_code=0):
    kept = {name: os.environ[name] for name in ("PATH", "HOME", "DOCKER_HOST") if name in os.environ}
    variables = kept | QUIET | {"MSWEA_GLOBAL_CONFIG_DIR": str(stage.folder / "mini")}
    launched = time.time()
    done = subprocess.run(
        command, cwd=stage.repo, env=variables, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    if done.returncode != exit_code:
        sys.exit(f"{command} exited with {done.returncode}:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return Finished(launched, time.time(), store, done.stdout)


def countersign(stage, image, *flags, check="test -s root.txt", context=10**8, exit_code=0):
    """With no image, on `local`. Exit 0 means that the job was verified."""
    command = ["run", task("root"), "--check", check, "--context", f"{WORKER}={context}", *flags]
    command += ["--image", image] if image else ["--sandbox", "local"]
    for flag, model in (("--model", WORKER), ("--auditor", AUDITOR)):
        command += [flag, model, "--endpoint", f"{model}={stage.url}"]
    return ours(stage, command, exit_code)


def ours(stage, arguments, exit_code=0):
    command = [sys.executable, "-m", "countersign", *arguments]
    return launch(stage, command, stage.repo / ".git/countersign", exit_code)


def mini_swe_agent(stage, image):
    record = stage.folder / "trajectory.json"
    settings = {
        "model.model_kwargs.api_base": stage.url,
        "model.model_kwargs.api_key": "none",
        "environment.image": image,
        "environment.cwd": "/repo",
        "environment.container_timeout": "10m",
        "environment.run_args": json.dumps(["--rm", "--init", "--network=none", f"-v{stage.repo}:/repo"]),
    }
    command = [PEERS / "mini/bin/mini", "-t", task("root"), "-m", WORKER, "-l", "0", "-o", record]
    command += ["--agent-class", "default", "--environment-class", "docker", "-c", "mini.yaml"]
    return launch(stage, command + [f"-c{key}={value}" for key, value in settings.items()], record)


def deepagents(stage):
    database = stage.folder / "checkpoints.db"
    script = HERE / "peers/deep_agent.py"
    return launch(stage, [PEERS / "deep/bin/python", script, stage.url, task("root"), database], database)


def bare_loop(stage):
    return launch(stage, [sys.executable, HERE / "peers/bare_loop.py", stage.url, task("root")])
