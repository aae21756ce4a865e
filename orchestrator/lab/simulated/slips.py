"""A worker who has many requirements in hand, and gets some of them wrong in good faith."""

from collections.abc import Iterator
from typing import Literal

from ....verifiers.records.verdicts import Verdict
from ..experiment import SimulatedWorker
from ..tasks import Files, Need
from .script_input import ScriptInput

Slip = Literal["skipped", "missed"]


def files_with_slips(script: SimulatedWorker, given: ScriptInput) -> Files:
    turn, start, files = given.turn, given.tree.task.start, dict(given.turn.solution)
    for need, slip in slips_of(script, given).items():
        source = turn.near_miss if slip == "missed" and turn.near_miss else start
        files = {path: content for path, content in files.items() if path not in need.files}
        files |= {path: source[path] for path in need.files if path in source}
    return files


def slips_of(script: SimulatedWorker, given: ScriptInput) -> dict[Need, Slip]:
    """It knows of a slip only by an objection, and each correction may break something that was right."""
    judged = [take.judged for take in given.job.takes if take.judged]
    began = max((number for number, one in enumerate(judged, 1) if one.move == "escalate"), default=0)
    needs, slips = given.tree.needs(given.job.seat), dict[Need, Slip]()
    for need in needs:
        if (luck := given.luck_with(need, "slips", began)) < script.rate:
            slips[need] = "skipped" if luck < script.rate / 2 else "missed"
    for number, one in enumerate(judged[began:], began):
        named = set(_objected_to(one.verdict))
        told = [need for need in slips if need.text in named]
        right = [need for need in needs if need not in slips]
        for need in told:
            if given.luck_with(need, "mends", number) < script.mends:
                del slips[need]
        if told and right and given.luck_with(told[0], "breaks", number) < script.rate:
            slips[min(right, key=lambda need: given.luck_with(need, "is broken", number))] = "missed"
    return slips


def _objected_to(verdict: Verdict) -> Iterator[str]:
    yield from (result.requirement.text for result in verdict.requirements if result.status == "failed")
    yield from (tried.demand.why for tried in verdict.demands if tried.status == "failed")
