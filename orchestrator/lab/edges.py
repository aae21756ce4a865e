"""What happens to a report under each policy of an experiment: the product's, a control, or a user's."""

import sys
from collections.abc import Mapping
from types import ModuleType

from ...agents.briefs import Outcome, Report
from ...agents.quoting import quote
from ...sandboxes.refusal import Refusal
from ...verifiers.auditor.conversation import Auditor
from ...verifiers.case import Case, FreshRunner
from ...verifiers.records.verdicts import Verdict
from ..engine.policies.controls import block, bounded
from ..engine.policies.stalling import POLICIES, Policy, advise
from ..engine.run import Edge
from ..ledger.events import Judged
from .experiment import Experiment

TRUST = "trust"
BUILT_IN: Mapping[str, Policy] = {**POLICIES, TRUST: advise, "block": block}
NOT_CHECKED = "Nothing was checked: this is the lab's control `trust`, which has no boundary."


def edges_of(experiment: Experiment) -> dict[str, Edge]:
    """Runs the code of the user's own policies, so the caller must have their consent."""
    own = {name: _loaded(name, source) for name, source in experiment.policy_sources.items()}
    rules = experiment.rules
    edges = {
        name: Edge(policy=bounded(policy, rules.corrections, rules.cutoff))
        for name, policy in {**BUILT_IN, **own}.items()
    }
    return edges | {TRUST: Edge(check=_unchecked, policy=advise, relay=_untagged)}


def is_green(judged: Judged, policy: str) -> bool:
    """Whether its reader takes the report for a success. With no boundary, its word is enough."""
    return judged.outcome == "done" if policy == TRUST else judged.verdict.tag == "verified"


def _unchecked(case: Case, runner: FreshRunner, auditor: Auditor) -> Verdict:
    """All work is merged. The tag stays `unverified`, so that its ledger cannot pass for a real one."""
    return Verdict(
        tag="unverified",
        base=case.base,
        tree=case.tree,
        accepted=True,
        account=NOT_CHECKED,
        faults=(NOT_CHECKED,),
    )


def _untagged(agent: str, task: str, outcome: Outcome, verdict: Verdict, work: str, report: Report) -> str:
    return f"{agent}, {outcome}:\n{quote(report.summary)}"


def _loaded(name: str, source: str) -> Policy:
    file, _, function = name.rpartition(":")
    module = ModuleType(f"countersign policy {name}")
    sys.modules[module.__name__] = module  # A dataclass looks its module up.
    try:
        exec(compile(source, file, "exec"), module.__dict__)
    except (Exception, SystemExit) as error:
        raise Refusal(f"the policy {name} does not load: {error!r}; correct {file}") from error
    policy: Policy | None = getattr(module, function, None)
    if not callable(policy):
        raise Refusal(f"{file} has no function `{function}`; write def {function}(situation)")
    return policy
