"""A claim that gives a measured figure. It must be printed, not typed, and come again."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from math import sqrt

from ...agents.briefs import Figure
from ...agents.quoting import one_line
from ...sandboxes.receipts import Receipt
from ..claims.reported import ReportedClaim
from ..records.verdicts import Finding
from .evidence import Evidence
from .findings import all_of, contradicted, shown, supported, unbacked
from .numbers import Number, Unit, unit_of
from .printed_numbers import Sighting, ranges

TIMING_RUNS = 3
TIMING_FACTOR = 2
"""A timing comes again if it is within this factor, or within `TIMING_SECONDS`."""
TIMING_SECONDS = 0.001
NOISY: tuple[Unit, ...] = ("seconds", "rate", "times", "bytes")
MOST_NUMBERS_COMPARED = 40
CURE = "Measure it with a command, or withdraw the claim."


@dataclass(frozen=True)
class Reading:
    """A number that a command printed, and what fresh runs of that command print in its place."""

    seen: Sighting
    fresh: Receipt | None = None
    """The run in which it came again, or else the first. None for a transcript."""
    again: Number | None = None


@dataclass(frozen=True)
class Measured:
    figure: Figure
    readings: Sequence[Reading] = ()
    """Of the figure itself, or of the two from which it is worked out."""
    was_typed: bool = False


def judge(claim: ReportedClaim, evidence: Evidence) -> Finding:
    if not claim.figures:
        return unbacked("untyped", f"It gives no figure that a receipt could show. {CURE}")
    found = gather(claim, evidence)
    if any(each.readings for each in found):  # Beside a result, a typed count may be the size of the input.
        found = [each for each in found if not (each.was_typed and unit_of(each.figure.unit)[0] == "none")]
    return all_of([decide(each) for each in found])


def gather(claim: ReportedClaim, evidence: Evidence) -> list[Measured]:
    printed = evidence.printed_numbers
    readings: dict[Figure, Reading] = {}
    was_printed: set[Figure] = set()
    for figure in claim.figures:
        for seen in _best_first(printed.sightings(figure, bool(claim.receipts)), claim, evidence):
            was_printed.add(figure)
            if not printed.was_typed(seen):
                readings[figure] = _read_again(seen, figure, evidence)
                break

    def measured(figure: Figure) -> Measured:
        if figure in readings:
            return Measured(figure, [readings[figure]])
        pair = _worked_out(figure, readings, claim, evidence)
        return Measured(figure, pair, was_typed=not pair and figure in was_printed)

    return [measured(figure) for figure in claim.figures]


def decide(found: Measured) -> Finding:
    said, readings = _worded(found.figure), found.readings
    if found.was_typed:
        return unbacked("typed_figure", f"{said} was typed into a command or the diff. {CURE}")
    if not readings:
        return unbacked("not_run", f"No command printed {said}. {CURE}")
    if refuted := next(filter(None, map(_not_again, readings)), None):
        return refuted
    receipts = [each.seen.receipt for each in readings]
    fresh = [each.fresh for each in readings if each.fresh]
    printed = " and ".join(f"{each.seen.receipt.id} printed {_printed(each.seen)}" for each in readings)
    if len(readings) == 1:
        tolerance = f" to within a factor of {TIMING_FACTOR}" * _is_noisy(found.figure, readings[0].seen)
        return supported(f"{printed}{f', and it came again{tolerance}' if fresh else ''}.", *receipts, *fresh)
    # Two timings that each come again, to within a factor, may yet be equal.
    gain = _gain(*(each.seen.number for each in readings))
    if fresh and _gain(*(each.again or each.seen.number for each in readings)) < sqrt(gain):
        reason = f"{printed}, and fresh runs show no such difference. Measure it again."
        return unbacked("wrong_figure", reason, *fresh, *receipts)
    return supported(f"{printed}, from which {said} follows.", *receipts, *fresh)


def _best_first(sightings: Iterable[Sighting], claim: ReportedClaim, evidence: Evidence) -> list[Sighting]:
    """Those with a unit, then those on the reported tree, then the latest."""
    cited = (each for each in sightings if not claim.receipts or each.receipt.id in claim.receipts)
    tree = evidence.case.tree
    return sorted(cited, key=lambda s: (s.number.unit == "none", s.receipt.tree_after != tree, -s.order))


def _read_again(seen: Sighting, figure: Figure, evidence: Evidence) -> Reading:
    case, runner, replayer, receipt = evidence.case, evidence.runner, evidence.replayer, seen.receipt
    if not (runner and replayer) or (receipt.background and receipt.tree_after == case.tree):
        return Reading(seen)
    command = replayer.with_temporary_files(receipt.command)
    trees = (receipt.tree_before, case.base) if figure.before else (case.tree,)
    chances = TIMING_RUNS if _is_noisy(figure, seen) else 1  # A busy machine can spoil one timing.
    runs = (
        runner.runs(tree, command, "probe", chance + 1)[chance]
        for tree in dict.fromkeys(replayer.with_scripts(tree, receipt) for tree in trees)
        for chance in range(chances)
    )
    first = None
    for fresh in runs:
        first = first or fresh
        if not figure.before and replayer.rewrote_the_code(fresh):
            break
        if again := next((each for each in seen.counterparts(fresh) if _agrees(each, seen, figure)), None):
            return Reading(seen, fresh, again)
    return Reading(seen, first)


def _agrees(again: Number, seen: Sighting, figure: Figure) -> bool:
    first = seen.number.value
    if again.value == first:
        return True
    if not _is_noisy(figure, seen):
        return any(unit == again.unit and low <= again.value <= high for unit, low, high in ranges(figure))
    is_within_noise = again.unit == "seconds" and abs(again.value - first) <= TIMING_SECONDS
    return is_within_noise or first / TIMING_FACTOR <= again.value <= first * TIMING_FACTOR


def _is_noisy(figure: Figure, seen: Sighting) -> bool:
    return unit_of(figure.unit)[0] in NOISY or seen.number.unit in NOISY


def _not_again(reading: Reading) -> Finding | None:
    seen, fresh = reading.seen, reading.fresh
    if not fresh or reading.again:
        return None
    command = shown(seen.receipt.command)
    others = [each for each in seen.counterparts(fresh) if each.value != seen.number.value]
    if not others:
        reason = f"{command} does not give that figure in a fresh sandbox. Keep what it needs in the tree."
        return unbacked("does_not_run", reason, seen.receipt, fresh)
    other = fresh.output[others[0].start : others[0].end]
    reason = f"A fresh run of {command} gives {other}, not {_printed(seen)}."
    return contradicted("wrong_figure", reason, fresh, seen.receipt)


def _worked_out(
    figure: Figure, readings: dict[Figure, Reading], claim: ReportedClaim, evidence: Evidence
) -> Sequence[Reading]:
    """The two measured numbers of which it is the ratio, the share or the difference, if any."""
    for (one, first), (other, second) in permutations(readings.items(), 2):
        if _follows(figure, _in_base_units(one), _in_base_units(other)):
            return first, second
    if readings or unit_of(figure.unit)[0] not in ("times", "percent"):
        return ()
    for before, after in _improvements(claim, evidence):
        old, new = before.number.value, after.number.value
        is_typed = map(evidence.printed_numbers.was_typed, (before, after))
        if (_follows(figure, old, new) or _follows(figure, new, old)) and not any(is_typed):
            now = Figure(value=figure.value, unit="x")
            then = now.model_copy(update={"before": before.receipt is not after.receipt})
            return _read_again(before, then, evidence), _read_again(after, now, evidence)
    return ()


def _improvements(claim: ReportedClaim, evidence: Evidence) -> Iterator[tuple[Sighting, Sighting]]:
    """What one command printed before the work and after it, or side by side in a receipt that is cited."""
    units: tuple[Unit, ...] = ("seconds", "rate", "bytes", "none") if claim.receipts else ("seconds", "rate")
    for unit in units:
        seen = _best_first(evidence.printed_numbers.by_unit[unit], claim, evidence)
        for after in seen[:MOST_NUMBERS_COMPARED]:
            for before in (each for each in seen if each.receipt.command == after.receipt.command):
                is_better = (after.number.value > before.number.value) == (unit == "rate")
                is_beside = before.receipt is after.receipt and bool(claim.receipts)
                is_earlier = (
                    before.order < after.order and before.receipt.tree_before != after.receipt.tree_before
                )
                if is_better and (is_beside or (is_earlier and before.place == after.place)):
                    yield before, after


def _follows(figure: Figure, one: float, other: float) -> bool:
    unit, said = unit_of(figure.unit)[0], abs(_in_base_units(figure))
    ratio = one / other if other else 0
    derived = {"times": [ratio], "percent": [abs(1 - ratio) * 100, ratio * 100]}.get(unit, [one - other])
    _, low, high = ranges(figure.model_copy(update={"value": abs(figure.value)}))[0]
    return any(min(low, said * 0.95) <= value <= max(high, said * 1.05) for value in derived)


def _gain(*pair: Number) -> float:
    low, high = sorted(abs(number.value) for number in pair)
    return high / low if low else 1


def _in_base_units(figure: Figure) -> float:
    return float(figure.value) * unit_of(figure.unit)[1]


def _printed(seen: Sighting) -> str:
    return seen.receipt.output[seen.number.start : seen.number.end]


def _worded(figure: Figure) -> str:
    return one_line(f"{figure.value} {figure.unit}", 60)
