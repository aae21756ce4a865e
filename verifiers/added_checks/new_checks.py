"""An audit's repairs and new demands. They are run, and it may correct them once before they count."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..auditor.answer import Audit
from ..auditor.results import remark_on
from ..case import FreshRunner
from ..exam.outcome import Exam
from ..records.requirements import Checked
from ..records.verdicts import DemandRun
from .demands import try_new, without_the_mistaken
from .repairs import RepairTrial, try_repairs


@dataclass(frozen=True)
class NewChecks:
    exam: Exam
    runner: FreshRunner
    known: Sequence[str]
    """The commands that code runs already."""
    takes_demands: bool
    repairs: Sequence[RepairTrial] = ()
    demands: Sequence[DemandRun] = ()

    @property
    def remarks(self) -> list[str]:
        """What the auditor should see before they count."""
        return list(filter(None, (*(one.remark for one in self.repairs), *map(remark_on, self.demands))))

    def with_those_of(self, audit: Audit) -> "NewChecks":
        case, known = self.exam.case, (*self.known, *(one.tried.demand.command for one in self.demands))
        repairs = try_repairs(audit.repairs, case, self.exam.work, self.runner)
        demands = try_new(audit, known, case, self.runner) if self.takes_demands else ()
        return replace(self, repairs=(*self.repairs, *repairs), demands=(*self.demands, *demands))

    def corrected_by(self, second: Audit) -> "NewChecks":
        repairs = [one for one in self.repairs if one.repair.requirement not in second.withdraw]
        demands = without_the_mistaken(self.demands, second)
        return replace(self, repairs=repairs, demands=demands).with_those_of(second)

    def repaired(self, requirements: Sequence[Checked]) -> list[Checked]:
        """Of several repairs to one requirement, the last that was accepted counts."""
        accepted = {one.repair.requirement: one.checked for one in self.repairs if one.checked}
        return [accepted.get(one.requirement.id, one) for one in requirements]
