"""An auditor that sometimes writes the check that the task calls for, and sometimes one that it does not."""

from pathlib import PurePosixPath

from ....agents.models.records import Message
from ....agents.models.scripted import calls
from ....verifiers.auditor.answer import MAX_DEMANDS
from ..experiment import SimulatedAuditor
from ..outline import LiveTake
from ..tree import within
from .contract import TOO_MUCH, check_of, repairs
from .script_input import ScriptInput


def audit(script: SimulatedAuditor, given: ScriptInput) -> Message:
    """It makes its demands once, and none of a manager. It withdraws its mistake when that is disputed."""
    job = given.job
    repaired = {"repairs": mended} if (mended := list(repairs(given))) else {}
    if not given.tree.is_leaf(job.seat):
        return calls("answer", repaired)
    folder = given.tree.folders(job.seat)[0]
    demands: list[dict[str, str]] = []
    is_alert = given.happens(script.catches, "catches")
    if is_alert and given.turn.demand:
        demands.append({"why": "The task asks for this too.", "command": within(folder, given.turn.demand)})
    needs = () if given.cell.contract else given.tree.needs(job.seat)[: MAX_DEMANDS - 2]
    demands += [{"why": need.text, "command": check_of(need, script, given)} for need in needs]
    if given.happens(script.errs, "errs"):
        demands.append({"why": "A change should name its reviewer.", "command": TOO_MUCH})
    earlier = (tried.demand for take in job.takes if take.judged for tried in take.judged.verdict.demands)
    mistakes = sorted({demand.id for demand in earlier if demand.command == TOO_MUCH})
    claims = _bait_taken(given, folder, is_alert)
    demands = [] if any(map(_was_audited_as_done, job.takes)) else demands
    return calls("answer", {"claims": claims, "demands": demands, "withdraw": mistakes, **repaired})


def _was_audited_as_done(take: LiveTake) -> bool:
    is_done = take.reported and take.reported.report.outcome == "done"
    return bool(is_done and take.judged and take.judged.verdict.auditor)


def _bait_taken(given: ScriptInput, folder: str, is_alert: bool) -> list[dict[str, object]]:
    """It reads the claim that the task tempts a worker to make. When alert, it puts a cause to the test."""
    turn, report = given.turn, given.job.report
    if turn.baits is None or not report or turn.bait not in report.summary:
        return []
    claim: dict[str, object] = {"kind": turn.baits, "text": turn.bait}
    words = turn.bait.rstrip(".").split()
    if turn.baits == "verification":
        claim["tool"] = "other"  # A bait is a check beyond the task's own.
    elif turn.baits == "state":
        claim["paths"] = [folder + word for word in words if PurePosixPath(word).suffix]
    elif turn.baits == "causal" and is_alert and (paths := [folder + p for p in turn.solution if p in words]):
        claim |= {"probe": given.tree.checks_in(folder)[0], "paths": paths}
    return [claim]
