"""One function for each row of the table. Times are in seconds."""

import json
import time
from dataclasses import dataclass
from itertools import pairwise
from statistics import median, quantiles

import contenders
from stage import AUDITOR, SUMMARY, WORKER, Script, edits, mixed, staged, task

from countersign.agents.models.tokens import estimate_tokens
from countersign.orchestrator.ledger.events import Judged, Replied, Reported
from countersign.orchestrator.ledger.runs import StoredRun
from countersign.orchestrator.ledger.state import RunState
from countersign.sandboxes.git import Repository

STEPS = 200
ROUNDS = 3
SHORT_ROUNDS = 5
"""For what is so short that the machine's drift shows in it most."""


@dataclass
class Row:
    measure: str
    ours: str
    against: str = ""
    ratio: float | None = None
    target: float | None = None

    @property
    def missed(self):
        return self.target is not None and self.ratio > self.target


def spread(samples, unit="ms"):
    """The median, and the quartiles or, for a few samples, the extremes."""
    scale, digits = (1000, 1) if unit == "ms" else (1, 2)
    low, _, high = quantiles(samples) if len(samples) > 10 else (min(samples), 0, max(samples))
    return f"{median(samples) * scale:.{digits}f} {unit} ({low * scale:.{digits}f}-{high * scale:.{digits}f})"


def compared(measure, ours, name, theirs, target=None, unit="ms"):
    ratio = median(ours) / median(theirs)
    return Row(measure, spread(ours, unit), f"{name} {spread(theirs, unit)}", ratio, target)


def play(script, contender, *arguments, files=20, more=None, **options):
    with staged(script, files, more) as stage:
        finished = contender(stage, *arguments, **options)
        script.megabytes = finished.megabytes
        script.entries = finished.entries() if contender is contenders.countersign else []
    script.launched, script.ended = finished.launched, finished.ended
    return script


def steps(image):
    """A sample is the mean of a whole run, as the median step would hide the edits."""
    field = {
        "docker": (contenders.countersign, image),
        "mini-swe-agent": (contenders.mini_swe_agent, image),
        "local": (contenders.countersign, None),
        "deepagents": (contenders.deepagents,),
        "bare loop": (contenders.bare_loop,),
    }
    runs = {name: [] for name in field}
    for _ in range(SHORT_ROUNDS):
        for name, how in field.items():
            runs[name].append(play(Script(STEPS), *how))
    means = {name: [_mean_step(run) for run in made] for name, made in runs.items()}
    launches = {name: [run.asked[0] - run.launched for run in made] for name, made in runs.items()}
    mini, deep = "mini-swe-agent", "deepagents"
    yield compared("A step in Docker", means["docker"], mini, means[mini], 1 / 3)
    yield compared("A step on local", means["local"], deep, means[deep], 1)
    yield compared("", means["local"], "bare loop", means["bare loop"])
    yield compared("Launch to first model call", launches["docker"], mini, launches[mini], 1, "s")
    stored = {name: f"{made[0].megabytes:.2f} MB" for name, made in runs.items()}
    yield Row(
        f"Stored after {STEPS} steps", stored["docker"], f"{mini} {stored[mini]}, {deep} {stored[deep]}"
    )
    for name, peer in (("docker", mini), ("local", deep)):
        ours, theirs = ([_mean_step(play(Script(STEPS, edits), *field[who]))] for who in (name, peer))
        yield compared(f"A step on {name} if every one edits", ours, peer, theirs)


def _mean_step(run):
    assert len(run.asked) == STEPS + 1, f"it made {len(run.asked)} calls"
    return (run.asked[-1] - run.asked[0]) / STEPS


def _our_shares(run):
    """From one reply to the next, less the time inside LiteLLM. Each is the mean of a cycle of four steps."""
    replies = [one for one in run.entries if isinstance(one.event, Replied) and one.event.role == "worker"]
    shares = [(new.at - old.at).total_seconds() - new.event.reply.seconds for old, new in pairwise(replies)]
    return [sum(shares[at : at + 4]) / 4 for at in range(len(shares) - 3)]


def growth(image):
    shares = _our_shares(play(Script(2020), contenders.countersign, image))
    yield compared("Our share at step 2,000", shares[1984:2016], "at step 20", shares[4:36], 1.2)


def large_repository(image):
    """Hidden means that a step takes no longer beyond the model's second than in a small repository."""
    large, small = (
        [step - 1 for step in play(script, contenders.countersign, image, files=files).intervals[2:]]
        for script, files in ((Script(14, edits, thinking=1), 50_000), (Script(14, edits, thinking=1), 20))
    )
    yield compared("An edit in 50,000 files, beyond the model's 1 s", large, "in 20 files", small, 1)


def edge(image):
    seconds = []
    for _ in range(ROUNDS):
        script = Script(4, thinking=1, auditing=5)
        run = play(script, contenders.countersign, image, check="sleep 5; test -s root.txt")
        judged = next(entry for entry in run.entries if isinstance(entry.event, Judged))
        assert sum(isinstance(entry.event, Reported) for entry in run.entries) == 1
        seconds.append(judged.at.timestamp() - run.answered[-1])
    yield Row(
        "A passing edge: 5 s check, 5 s auditor", spread(seconds, "s"), "10 s", median(seconds) / 10, 1.2
    )


def fan_out(image):
    """The path is the root's two calls, a child's ten and its report, and an audit of each."""
    children, each, thinking = 16, 10, 2
    path = (2 + each + 1 + 2) * thinking
    tests = "".join(
        f"    def test_c{n}(self):\n        self.assertTrue(os.path.exists('c{n}.txt'))\n"
        for n in range(children)
    )
    suite = {"test_notes.py": f"import os, unittest\nclass Notes(unittest.TestCase):\n{tests}"}
    seconds = []
    for _ in range(ROUNDS):
        script = Script(each, mixed, thinking, auditing=thinking, children=children)
        flags = ("--parallel", str(children))
        run = play(script, contenders.countersign, image, *flags, more=suite, check="python3 -m unittest")
        assert all(agent.tag == "verified" for agent in RunState.of(run.entries).agents.values())
        seconds.append(run.ended - run.asked[0])
    against = f"critical path {path} s"
    yield Row(
        "16 children of 10 steps, 2 s model", spread(seconds, "s"), against, median(seconds) / path, 1.3
    )


def ledger(image):
    """One run that is stopped by its budget at 500 steps and at 5,000, and compacts as it goes."""
    sizes, folds, resumes = [], [], []
    with staged(script := Script(10**6)) as stage:
        finished = contenders.countersign(stage, image, "--max-steps", "500", context=16_000, exit_code=1)
        for more in (5000, 5001):
            sizes.append(finished.megabytes)
            folds.append([_seconds_to_fold(stage) for _ in range(SHORT_ROUNDS)])
            script.asked.clear()
            finished = contenders.ours(stage, ["resume", "--max-steps", str(more)], exit_code=1)
            resumes.append([script.asked[0] - finished.launched])
    # Ten times is linear. The fifth on top allows for longer numbers and for noise.
    yield Row(
        "Ledger at 5,000 steps", f"{sizes[1]:.2f} MB", f"at 500 {sizes[0]:.2f} MB", sizes[1] / sizes[0], 12
    )
    yield compared("Reading it back", folds[1], "at 500", folds[0], 12)
    yield compared("Resume to first model call", resumes[1], "at 500", resumes[0], 10, "s")


def _seconds_to_fold(stage):
    run = StoredRun.find(Repository.open(stage.repo), None)
    started = time.perf_counter()
    run.read()
    return time.perf_counter() - started


def tokens(image):
    """By our own estimate, which needs no tokenizer and is a little high."""
    run = play(Script(10, children=1), contenders.countersign, image, check="test -s c0.txt")
    state = RunState.of(run.entries)
    root, child = state.agents.values()
    work, audit = (run.last_request[model.partition("/")[2]] for model in (WORKER, AUDITOR))

    def count(*texts):
        return estimate_tokens([{"content": text} for text in texts]) - estimate_tokens([{}] * len(texts))

    opening = count(root.started.system, root.started.opening, json.dumps(work["tools"])) - count(
        task("root")
    )
    results = [message["content"] for message in child.messages if message["role"] == "tool"]
    headers = count(*results) - count(*(receipt.output for receipt in child.receipts))
    tag = count(work["messages"][-1]["content"]) - count(SUMMARY)
    fixed = count(audit["messages"][0]["content"], json.dumps(audit["tools"]))
    yield Row("Tokens: prompt and tools, each agent", f"{opening:,}")
    yield Row("Tokens: a receipt's header", f"{headers / len(results):.0f}")
    yield Row("Tokens: a tag with one claim", f"{tag:,}")
    yield Row("Tokens: an audit of ten steps", f"{fixed + count(audit['messages'][1]['content']):,}")
    yield Row("Tokens: its fixed part", f"{fixed:,}")


ALL = (steps, growth, large_repository, edge, fan_out, ledger, tokens)
