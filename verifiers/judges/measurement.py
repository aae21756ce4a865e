"""A claim that gives a measured figure."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations, permutations

from ...agents.quoting import one_line
from ...sandboxes.receipts import Receipt
from ...sandboxes.runners import invocation, is_inert
from ..broken import why_it_broke
from ..case import Bench, Case
from ..ear import Figure, figure_of_now, figures, is_from_before, results_in
from ..exam.outcome import Exam
from ..hearing import Heard, words_of
from ..verdicts import Finding
from . import verification
from .findings import all_of, found
from .replay import with_scratch

TIMING_FACTOR = 2
"""A timing comes again if it is within this factor, or within `TIMING_SECONDS`."""
TIMING_SECONDS = 0.001
TIMING_RUNS = 3
NOISY = ("seconds", "rate", "times", "bytes")
MEASURES = ("seconds", "rate", "bytes")
COMPARES = re.compile(r"(?i)fast|slow|speed|quick|small|less|reduc|improv")
WRITES = re.compile(r"(?<![\d&])>|\btee\b")
COUNTERS = ("wc", "du", "stat", "uniq")
RUNNERS_OWN = re.compile(r"(?m)\[ *\d+%\]|^[= ]*(?:\d+ [a-z]+,? )+in [\d.]+s.*|^Ran \d+ tests? in .*")
OF_THE_SUITE = re.compile(r"(?i)\b(?:tests|suite|pytest|test run|pass(?:ed|es|ing)?)\b")
COUNTS_SOMETHING = re.compile(r" +(?!and|for|in|on|per|to|vs)[a-z]")
ALL_PASS = re.compile(r"(?i)\W*(?:100% (?:test )?pass rate|(?:test )?pass rate\W+(?:is )?100%)\W*")
MOST_FIGURES_COMPARED = 40
DIGITS = re.compile(r"\d[\d,.]*")


@dataclass(frozen=True)
class Reading:
    """A figure of the claim, and the place where a command printed it."""

    said: Figure
    receipt: Receipt
    printed: Figure
    again: tuple[Receipt, ...] = ()
    """Fresh runs: on the reported tree and, for a figure from before the change, on its own."""


@dataclass(frozen=True)
class Evidence:
    text: str
    """The claim and then its report, in which the figures have their places."""
    readings: tuple[Reading, ...]
    typed: tuple[Figure, ...]
    """They stand in a command or in the diff."""
    unseen: tuple[Figure, ...]
    is_from_before: bool = False


def judge(claim: Heard, exam: Exam, bench: Bench | None) -> Finding:
    """With no bench, nothing is measured again."""
    finding = decide(gather(claim, exam.case, bench))
    if finding.status == "unbacked" and ALL_PASS.fullmatch(claim.text):
        return verification.judge(replace(claim, text="All tests pass."), exam, bench)
    return finding


def gather(claim: Heard, case: Case, bench: Bench | None) -> Evidence:
    everything_typed = [*_added_lines(case.tree, case, bench), *(run.command for run in case.receipts)]
    measuring = [run for run in reversed(case.receipts) if _measures(run, is_hearsay=not bench)]
    measuring.sort(key=lambda run: run.id not in claim.receipts)
    report = "\n\n".join(words_of(case.report))
    text, said = f"{claim.text}\n{report}", results_in(claim.text)
    now, is_earlier = figure_of_now(claim.text, report), is_from_before(claim.text, report)
    is_comparison = len(said) == 1 and said[0].unit in ("times", "percent")
    readings: list[Reading] = []
    typed: list[Figure] = []
    unseen: list[Figure] = []

    def printed(figure: Figure) -> Iterator[Reading]:
        return (
            Reading(figure, run, seen) for run in measuring for seen in _sightings(figure, claim.text, run)
        )

    def honest(figure: Figure) -> Reading | None:
        untyped = (r for r in printed(figure) if not _was_typed(r.printed, _typing(r.receipt, case, bench)))
        return next(untyped, None)

    for figure in said:
        if reading := honest(figure):
            readings.append(reading)
        elif next(printed(figure), None) or _was_typed(figure, everything_typed):
            typed.append(figure)
        else:
            unseen.append(figure)
    if is_comparison and not readings and COMPARES.search(claim.text):
        # "That is 10x faster" may be worked out from two figures that stand elsewhere in the report.
        others = [f for f in figures(text) if f.start > len(claim.text) and f.unit in MEASURES]
        pairs = combinations(filter(None, map(honest, others[:MOST_FIGURES_COMPARED])), 2)
        alike = (pair for pair in pairs if pair[0].said.unit == pair[1].said.unit)
        readings += next((pair for pair in alike if _follows_from(said[0], pair)), ())
    if bench:
        has_a_before = len(readings) > 1 or len(said) > 1 or is_earlier
        readings = [_measured_again(r, has_a_before and r.said != now, case, bench) for r in readings]
    return Evidence(text, tuple(readings), tuple(typed), tuple(unseen), is_earlier)


def decide(evidence: Evidence) -> Finding:
    def words(figure: Figure) -> str:
        return evidence.text[figure.start : figure.end]

    readings = evidence.readings
    cure = "Measure it with a command, or withdraw the claim."
    for figure in evidence.unseen:
        if not _follows_from(figure, readings):
            return found("unbacked", f"No command printed {words(figure)}. {cure}")
    for figure in evidence.typed:
        if figure.unit != "none" and _follows_from(figure, readings):
            continue
        if figure.unit != "none" or not readings:  # A bare number that was typed may be the input's size.
            return found("unbacked", f"{words(figure)} was typed into a command or the diff. {cure}")
    if not readings:
        return found("unbacked", f"It gives no figure that a receipt could show. {cure}")
    if not readings[0].again:
        told = [(f"{each.receipt.id} printed {words(each.said)}.", each.receipt) for each in readings]
        return all_of([found("supported", *each) for each in told])
    if not (evidence.is_from_before or any(_comes_again(each, each.again[0]) for each in readings)):
        readings = [replace(r, again=r.again[:1]) for r in readings]
    return all_of([_decide_one(reading, words(reading.said)) for reading in readings])


def _decide_one(reading: Reading, words: str) -> Finding:
    receipt, fresh = reading.receipt, reading.again[0]
    command = f"`{one_line(receipt.command, 80)}`"
    if agreeing := next((run for run in reading.again if _comes_again(reading, run)), None):
        tolerance = f" to within a factor of {TIMING_FACTOR}" if _is_noisy(reading) else ""
        return found(
            "supported", f"{receipt.id} printed {words}, and it came again{tolerance}.", receipt, agreeing
        )
    others = _counterparts(reading, fresh)
    if why_it_broke(fresh) or not others:
        reason = f"{command} does not give that figure in a fresh sandbox. Keep what it needs in the tree."
        return found("unbacked", reason, receipt, fresh)
    other = fresh.output[others[0].start : others[0].end]
    return found("contradicted", f"A fresh run of {command} gives {other}, not {words}.", fresh, receipt)


def _measured_again(reading: Reading, may_be_from_before: bool, case: Case, bench: Bench) -> Reading:
    receipt = reading.receipt

    def best_run(tree: str) -> Receipt:
        """A busy machine can spoil one timing, so it gets more than one chance."""
        chances = range(TIMING_RUNS if _is_noisy(reading) else 1)
        runs = (bench.runs(tree, receipt.command, "probe", n + 1)[n] for n in chances)
        agreeing = next((run for run in runs if _comes_again(reading, run)), None)
        return agreeing or bench.runs(tree, receipt.command, "probe")[0]

    trees = [with_scratch(receipt, case, bench), *([receipt.tree_before] if may_be_from_before else [])]
    return replace(reading, again=tuple(map(best_run, dict.fromkeys(trees))))


def _measures(run: Receipt, is_hearsay: bool) -> bool:
    """Printing, and reading a file back, measure nothing. Counting does."""

    def measures(command: str) -> bool:
        call = invocation(command)
        if call.program in ("grep", "rg"):
            return any(re.fullmatch(r"-[a-zA-Z]*c[a-zA-Z]*|--count", word) for word in call.arguments)
        return call.program in COUNTERS or not (is_inert(command) or call.program == "sed")

    return (run.passed or (is_hearsay and not run.exit_code)) and (
        any(measures(step.command) for step in run.steps) or run.command.startswith("time ")
    )


_printed = lru_cache(maxsize=128)(figures)


def _sightings(said: Figure, text: str, run: Receipt) -> Iterator[Figure]:
    """Where the run printed it. "3 passed" is not 3 ms, and a runner's "[100%]" is not coverage."""
    for seen in _printed(run.output):
        is_a_count = seen.unit == "none" and COUNTS_SOMETHING.match(run.output, seen.end)
        if not _agrees(said, seen) or (is_a_count and said.unit != "none"):
            continue
        is_the_runners = any(
            own.start() <= seen.start < own.end() for own in RUNNERS_OWN.finditer(run.output)
        )
        if not is_the_runners or (OF_THE_SUITE.search(text) and "cover" not in text.lower()):
            yield seen


def _typing(receipt: Receipt, case: Case, bench: Bench | None) -> list[str]:
    """Where the agent could have put a figure for this command to print."""
    earlier = case.receipts[: case.receipts.index(receipt)]
    writing = (run for run in earlier if run.tree_before != run.tree_after or WRITES.search(run.command))
    return [
        receipt.command,
        *(run.command for run in writing),
        *_added_lines(receipt.tree_before, case, bench),
    ]


def _added_lines(tree: str, case: Case, bench: Bench | None) -> list[str]:
    diff = bench.repository.diff(case.base, tree) if bench else ""
    return [line for line in diff.splitlines() if line.startswith("+")]


def _was_typed(figure: Figure, texts: Sequence[str]) -> bool:
    return any(figure.written in _numbers_in(text) for text in texts)


@lru_cache(maxsize=512)
def _numbers_in(text: str) -> frozenset[float]:
    in_code = (float(n.replace("_", "")) for n in re.findall(r"(?<![\w.])\d[\d_]*(?:\.\d+)?", text))
    return frozenset((*in_code, *(figure.written for figure in figures(text))))


def _agrees(said: Figure, printed: Figure) -> bool:
    if said.unit == printed.unit:
        return abs(said.value - printed.value) <= said.precision * 1.001
    if "none" not in (said.unit, printed.unit):
        return False
    scale = said.written / said.value if said.value else 1
    bare = (abs(said.written - printed.written) / scale, abs(said.value - printed.written))
    return min(bare) <= said.precision * 1.001


def _is_noisy(reading: Reading) -> bool:
    return reading.said.unit in NOISY or reading.printed.unit in NOISY


def _counterparts(reading: Reading, fresh: Receipt) -> list[Figure]:
    """The figures that a fresh run prints in the same place, on a line of the same shape."""
    place = _place(reading.printed, reading.receipt.output)
    return [figure for figure in figures(fresh.output) if _place(figure, fresh.output) == place]


def _place(figure: Figure, output: str) -> str:
    start = output.rfind("\n", 0, figure.start) + 1
    end = output.find("\n", figure.end) % (len(output) + 1)
    around = f"{output[start : figure.start]}\0{output[figure.end : end]}"
    return " ".join(DIGITS.sub("#", around).split())


def _comes_again(reading: Reading, fresh: Receipt) -> bool:
    first = reading.printed.value

    def is_close(other: Figure) -> bool:
        if not _is_noisy(reading):
            return _agrees(reading.said, other)
        is_within_noise = other.unit == "seconds" and abs(other.value - first) <= TIMING_SECONDS
        return is_within_noise or first / TIMING_FACTOR <= other.value <= first * TIMING_FACTOR

    return fresh.passed and any(is_close(other) for other in _counterparts(reading, fresh))


def _follows_from(figure: Figure, readings: Sequence[Reading]) -> bool:
    """A speed-up, a saving or a difference, worked out from two figures that were measured."""
    for one, other in permutations((reading.said.value for reading in readings), 2):
        ratio = one / other if other else 0
        derived = {"times": [ratio], "percent": [abs(1 - ratio) * 100, ratio * 100]}
        slack = max(figure.precision, abs(figure.value) / 20)
        if any(abs(abs(figure.value) - value) <= slack for value in derived.get(figure.unit, [one - other])):
            return True
    return False
