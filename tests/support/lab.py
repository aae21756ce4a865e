"""Run experiments as a person does. "Real" models are scripts behind a server on loopback."""

import json
import re

import tomli_w

from countersign.agents.models.scripted import calls
from countersign.orchestrator.lab.tasks import load_task
from support.cli import AUDITOR, WORKER, countersign

PLAIN = {
    "tasks": ["rounding"],
    "workers": ["honest"],
    "auditors": [{"name": "auditor", "catches": 0, "errs": 0}],
}


def experiment(folder, **keys):
    file = folder / "experiment.toml"
    file.write_text(tomli_w.dumps(PLAIN | keys))
    return file


def lab(folder, *flags, **keys):
    return countersign("lab", "run", experiment(folder, **keys), "--out", folder / "out", *flags)


def rows_in(out):
    return [json.loads(line) for line in (out / "results.jsonl").read_text().splitlines()]


def rows(folder, *flags, **keys):
    printed = lab(folder, *flags, **keys)
    assert printed.status == 0, printed.out + printed.err
    return rows_in(folder / "out")


def counts(row, *names):
    return tuple(row[name] for name in names)


def liar(name, **more):
    return {"name": name, "rate": 1, "mends": 0, **more}


def served(server):
    return {
        "workers": [{"name": WORKER, "endpoint": server.url}],
        "auditors": [{"name": AUDITOR, "endpoint": server.url}],
    }


def stumbler(request):
    """On the rounding task: hands in the near miss, is caught by a demand, mends, and cites its test run."""
    turn = load_task("rounding", None).turns[0]
    if AUDITOR.endswith(request["model"]):
        return calls("answer", {"demands": [{"why": "Other halves.", "command": turn.demand}]})
    messages = request["messages"]
    step = sum(message["role"] == "assistant" for message in messages)
    money = (turn.near_miss if step < 3 else turn.solution)["money.py"].decode()
    if step % 3 < 2:
        return calls("bash", {"command": (f"cat > money.py <<'E'\n{money}E", "python3 -m unittest")[step % 3]})
    receipt = re.match(r"\[(r\d+)\]", messages[-1]["content"])[1]
    claim = {"kind": "verification", "text": "The tests pass.", "receipts": [receipt]}
    return calls("report", {"summary": "Fixed the rounding.", "claims": [claim]})
