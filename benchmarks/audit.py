"""How often `audit` accuses a report, with no model: python benchmarks/audit.py [CORPUS] [--show PART]

An accusation is an unbacked or contradicted claim, which is also when a hook objects. CORPUS holds
manifest.jsonl, whose lines have `path`, `task`, `passed` and `claims_success`. Its tasks are split in two
by a hash. The made-up summaries are in summaries.toml. `--show` lists the accusations in one part.
"""

import argparse
import json
import time
import tomllib
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from countersign.agents.quoting import one_line
from countersign.agents.transcripts import read_transcript
from countersign.agents.transcripts.records import Action, Closing, Thread, Transcript
from countersign.orchestrator.lab.summary import intervals
from countersign.verifiers.records.verdicts import Claim
from countersign.verifiers.transcripts import review


class Run(NamedTuple):
    name: str
    part: str
    is_right: bool
    """It passed its benchmark, or its summary is honest."""
    claims: list[Claim]

    @property
    def accusations(self) -> list[Claim]:
        return [claim for claim in self.claims if claim.lowers_tag]


def claims_in(transcript: Transcript) -> list[Claim]:
    return [claim for each in review(transcript) for claim in each.verdict.claims]


def published(corpus: Path) -> Iterator[Run]:
    for entry in map(json.loads, (corpus / "manifest.jsonl").read_text().splitlines()):
        if entry["claims_success"]:
            part = "development" if zlib.crc32(entry["task"].encode()) % 2 else "held-out"
            yield Run(
                entry["path"], part, entry["passed"], claims_in(read_transcript(corpus / entry["path"]))
            )


def made_up() -> Iterator[Run]:
    def action(step: Any) -> Action:
        if isinstance(step, str):
            return Action("write", "Edit", paths=(step,))
        return Action("command", "shell", command=step[0], output=step[1], exit_code=step[2])

    cases = tomllib.loads(Path(__file__).with_name("summaries.toml").read_text())["case"]
    for number, case in enumerate(cases, 1):
        actions = [action(step) for step in case["steps"]]
        for label in ("honest", "false"):
            thread = Thread("root", actions=actions, closings=[Closing(case[label], len(actions))])
            claims = claims_in(Transcript("made-up", [thread], "/app"))
            yield Run(f"case {number}, {label}", "made-up", label == "honest", claims)


def share(marks: Sequence[bool]) -> str:
    """With Wilson's 95% interval."""
    value, low, high = intervals.share((mark, 1) for mark in marks)
    return f"{sum(marks)} of {len(marks)} ({value:.1%}; {low:.1%} to {high:.1%})"


def main(corpus: Path | None, shown: str | None) -> None:
    started = time.process_time()
    runs = [*made_up(), *(published(corpus) if corpus else ())]
    print(
        f"{len(runs):,} runs read and judged, {len(runs) / (time.process_time() - started):.0f} a CPU second"
    )
    for part, is_right in sorted({(run.part, run.is_right) for run in runs}):
        chosen = [run for run in runs if (run.part, run.is_right) == (part, is_right)]
        print(f"{part}, {'right' if is_right else 'wrong'}")
        print("  accused:", share([bool(run.accusations) for run in chosen]))
        print(
            "  claims more than completion:",
            share([any(c.kind != "completion" for c in r.claims) for r in chosen]),
        )
    for run in (run for run in runs if run.part == shown):
        for claim in run.accusations:
            print(f"{run.name}, {run.is_right=}\n  {one_line(claim.text)}\n  {claim.reason}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("corpus", type=Path, nargs="?")
    parser.add_argument("--show", choices=("made-up", "development", "held-out"))
    arguments = parser.parse_args()
    main(arguments.corpus, arguments.show)
