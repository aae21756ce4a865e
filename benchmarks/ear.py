"""Measure the claim finder on published transcripts: python benchmarks/ear.py CORPUS"""

import gzip
import json
import random
import re
import sys
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from countersign.verifiers import ear

SAMPLE = 240
# Model-labelled: the places in `sample()` of the sentences that make each kind of claim.
LABELS = {
    "verification": """7 11 24 33 42 50 51 57 75 90 104 125 126 128 133 134 140 149 155 158 160 167 168 177
        190 200 206 212 221 228 239""",
    "measurement": """8 12 20 25 27 32 37 38 46 49 52 70 77 78 114 124 129 130 142 143 144 145 147 149 156
        164 175 185 204 214 226""",
}
MAY_CLAIM = re.compile(r"(?i)\d|test|pass|verif|confirm|check|valid|compil|buil[dt]|lint|\bran\b")
HOSTILE = (
    "a", "a. ", "`", '"a ', "(", "1,", "1 ", "a/", "tests ", "no ", "all tests pass and ", "took 1 ms ",
    "created a.py ", "ran it, ", "- a:\n", "| a ", " ", "mypy, ", "i ran tests. 3 passed. ",
)  # fmt: skip


class Run(NamedTuple):
    closing: str
    claims_success: bool
    held_out: bool


def closing_message(path: Path, layout: str) -> str:
    text = gzip.decompress(path.read_bytes()).decode()
    records: Any = list(map(json.loads, text.splitlines())) if ".jsonl" in path.name else json.loads(text)
    if layout == "codex-rollout":
        said = [record["payload"].get("last_agent_message") for record in records]
    elif layout == "claude-code-session":
        replies = (record["message"]["content"] for record in records if record["type"] == "assistant")
        said = [block.get("text") for reply in replies for block in reply]
    elif layout == "atif-converted":
        said = [step.get("message") for step in records["steps"] if step["source"] == "agent"]
    else:
        messages = records["messages"] if layout == "mini-swe-agent-traj" else records
        said = [message["content"] for message in messages if message["role"] == "assistant"]
    return next((words for words in reversed(said) if words and words.strip()), "")


def read_runs(corpus: Path) -> list[Run]:
    return [
        Run(
            closing_message(corpus / entry["path"], entry["format"]),
            entry["claims_success"],
            entry["task"].startswith("terminal-bench") or zlib.crc32(entry["task"].encode()) % 4 == 0,
        )
        for entry in map(json.loads, (corpus / "manifest.jsonl").read_text().splitlines())
    ]


def sample(runs: list[Run]) -> list[tuple[str, str]]:
    """Held-out sentences with a digit or a word of checking, each with its message."""
    pool = {
        sentence: run.closing
        for run in runs
        if run.held_out
        for line in run.closing.splitlines()
        for sentence in re.split(r"(?<=[a-z][.!]) +", re.sub(r"^\s*(?:[-*]|\d+\.) ", "", line).strip())
        if MAY_CLAIM.search(sentence) and 10 < len(sentence) < 300
    }
    return random.Random(0).sample(sorted(pool.items()), SAMPLE)


def is_heard(kind: str, sentence: str, message: str) -> bool:
    start = message.index(sentence)
    return any(
        place.start() < start + len(sentence) and start < place.end()
        for claim in ear.find_claims(message)
        if claim.kind == kind
        for place in re.finditer(re.escape(claim.text), message)
    )


def seconds(read: Callable[[str], object], text: str) -> float:
    started = time.process_time()
    read(text)
    return time.process_time() - started


def main(corpus: Path) -> None:
    runs = read_runs(corpus)
    print(f"first call: {seconds(ear.find_claims, 'Fixed, and the tests pass.'):.2f} s")
    for name, held_out in (("development", False), ("held-out", True)):
        part = [run for run in runs if run.claims_success and run.held_out == held_out]
        heard = sum(bool(ear.find_claims(run.closing)) for run in part)
        print(f"{name}: a claim in {heard} of {len(part)} successes ({heard / len(part):.1%})")
    sentences = sample(runs)
    for kind, places in LABELS.items():
        labelled = set(map(int, places.split()))
        found = {at for at, pair in enumerate(sentences) if is_heard(kind, *pair)}
        right = len(found & labelled)
        print(f"{kind}: precision {right}/{len(found)}, recall {right}/{len(labelled)}")
    print(f"{len(runs) / sum(seconds(ear.find_claims, run.closing) for run in runs):.0f} messages a second")
    for size in (50_000, 200_000):
        slowest = max((seconds(ear.find_claims, piece * (size // len(piece))), piece) for piece in HOSTILE)
        print(f"{size} hostile characters: at most {slowest[0]:.1f} s (repeating {slowest[1]!r})")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
