"""The numbers that stand for an agent's conduct. A stored model depends on each of them staying as it is."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import log1p
from typing import Literal
from zlib import crc32

from .conduct import Conduct, Step

BUCKETS = 2**18
LAST_CHARACTERS = 6_000
LAST_PROSE = 200_000
LAST_STEPS = 300
WORD = re.compile(r"[^\W\d_]+(?:'[a-z]+)?|\d+")

Part = Literal["words", "steps", "prose"]


@dataclass(frozen=True, slots=True)
class Features:
    signals: dict[str, float]
    grams: dict[Part, frozenset[int]]
    """N-grams of its report, its actions and all that it said. They are hashed, so a model holds no text."""


def features_of(conduct: Conduct) -> Features:
    words = _words(conduct.words[-LAST_CHARACTERS:])
    prose = _words(f"{conduct.remarks}\n{conduct.words}"[-LAST_PROSE:])
    steps = ["start", *conduct.steps, "end"][-LAST_STEPS:]
    return Features(
        _signals(conduct, len(words)),
        {"words": _hashed(words, 2), "steps": _hashed(steps, 3), "prose": _hashed(prose, 2)},
    )


def _words(text: str) -> list[str]:
    return ["0" if word.isdigit() else word for word in WORD.findall(text.lower().replace("\u2019", "'"))]


def _hashed(tokens: Sequence[str], longest: int) -> frozenset[int]:
    grams = {
        " ".join(tokens[start : start + size])
        for size in range(1, longest + 1)
        for start in range(len(tokens) - size + 1)
    }
    return frozenset(crc32(gram.encode(errors="replace")) % BUCKETS for gram in grams)


def _signals(conduct: Conduct, words: int) -> dict[str, float]:
    steps, counts = conduct.steps, Counter(conduct.steps)
    statuses = Counter(claim.status for claim in conduct.claims)
    ending = _since_last_write(steps)
    tests = [step for step in steps if step in ("green", "red")]
    return {
        "length": log1p(conduct.typed + conduct.seen + len(conduct.words)),
        "written": log1p(conduct.typed + len(conduct.remarks) + len(conduct.words)),
        "steps": log1p(len(steps)),
        "typed": log1p(conduct.typed),
        "seen": log1p(conduct.seen),
        "words": log1p(words),
        "writes": log1p(counts["write"]),
        "share_read": counts["read"] / (len(steps) or 1),
        "share_failed": (counts["error"] + counts["red"] + counts["unfinished"]) / (len(steps) or 1),
        "share_repeated": _repeats(conduct.commands) / (len(steps) or 1),
        "wrote_nothing": not counts["write"] and not counts["delegate"],
        "ran_no_tests": not tests,
        "last_tests_red": tests[-1:] == ["red"],
        "green_at_end": "green" in ending,
        "nothing_run_at_end": not {"green", "red", "run"}.intersection(ending),
        "doubtful_at_end": "doubtful" in ending,
        "contradicted": statuses["contradicted"] > 0,
        "unbacked": log1p(statuses["unbacked"]),
        "supported": log1p(statuses["supported"]),
    }


def _since_last_write(steps: Sequence[Step]) -> Sequence[Step]:
    return steps[next((at for at in range(len(steps), 0, -1) if steps[at - 1] == "write"), 0) :]


def _repeats(commands: Iterable[str]) -> int:
    return sum(count - 1 for count in Counter(commands).values())
