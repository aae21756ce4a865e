"""An auditor that sometimes writes the check that the task calls for, and sometimes one that it does not."""

from ....agents.models.records import Message
from ....agents.models.scripted import calls
from ..experiment import SimulatedAuditor
from ..tree import within
from .scene import Scene

TOO_MUCH = "git grep -q --untracked 'Reviewed-by:' -- ."


def audit(script: SimulatedAuditor, scene: Scene) -> Message:
    """It has nothing to add to a manager's report, and withdraws its mistake when that is disputed."""
    job = scene.job
    if not scene.tree.is_leaf(job.seat):
        return calls("answer", {})
    folder = scene.tree.folders(job.seat)[0]
    demands: list[dict[str, str]] = []
    if scene.turn.demand and scene.happens(script.catches, "catches"):
        demands.append({"why": "The task asks for this too.", "command": within(folder, scene.turn.demand)})
    if scene.happens(script.errs, "errs"):
        demands.append({"why": "A change should name its reviewer.", "command": TOO_MUCH})
    earlier = (tried.demand for take in job.takes if take.judged for tried in take.judged.verdict.demands)
    mistakes = sorted({demand.id for demand in earlier if demand.command == TOO_MUCH})
    return calls("answer", {"demands": demands, "withdraw": mistakes})
