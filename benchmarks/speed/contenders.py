"""Start each contender as its users would, in a process of its own and with no key."""

import json
import os
import subprocess
import sys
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
    "MSWEA_CONFIGURED": "true",
}


def launch(stage, command):
    kept = {name: os.environ[name] for name in ("PATH", "HOME", "DOCKER_HOST") if name in os.environ}
    variables = kept | QUIET | {"MSWEA_GLOBAL_CONFIG_DIR": str(stage.folder / "mini")}
    done = subprocess.run(
        command, cwd=stage.repo, env=variables, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(f"{command} exited with {done.returncode}:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")


def countersign(stage, image, check="test -s root.txt"):
    """Returns the ledger's entries. It must end verified, and its history is never compacted."""
    command = [sys.executable, "-m", "countersign", "run", task("root"), "--check", check, "--image", image]
    command += ["--context", f"{WORKER}={10**8}", "--max-cost", "100000", "--price", f"{AUDITOR}=0,0"]
    for flag, model in (("--model", WORKER), ("--auditor", AUDITOR)):
        command += [flag, model, "--endpoint", f"{model}={stage.url}"]
    launch(stage, command)
    ledger = next((stage.repo / ".git/countersign").rglob("ledger.jsonl"))
    return list(LedgerFile(ledger.parent).read())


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
    launch(stage, command + [f"-c{key}={value}" for key, value in settings.items()])
