"""A claim whose author left no receipts. A fresh run judges it, and what cannot be run is `unchecked`."""

from dataclasses import replace

from ..case import run_once
from ..claims.quotes import quotes
from ..claims.reported import Probe, ReportedClaim
from ..exam.checks.grading import results
from ..failures.broken import why_it_broke
from ..records.verdicts import Finding
from . import causal, state, suites, verification
from .evidence import Evidence
from .findings import all_of, unchecked

CANNOT_BE_RUN = "No run here can show it, and its author left no receipt."


def with_the_checks_as_receipts(evidence: Evidence) -> Evidence:
    """The exam has made these runs already."""
    case, runner = evidence.case, evidence.runner
    assert runner
    checks = dict.fromkeys((*case.root_checks, *case.root_exam.final_checks))
    receipts = tuple(runner.runs(case.tree, check, "exam")[0] for check in checks)
    return replace(evidence, case=replace(case, receipts=receipts))


def judge(claim: ReportedClaim, evidence: Evidence) -> Finding:
    """GitHub is not asked, and no commit is looked for: neither is part of the work that is judged."""
    if claim.kind == "causal":
        found = [causal.judge(claim, evidence)]
    elif claim.kind == "state":
        # The auditor has seen the work, so a name that its probe lacks is one that the work should have.
        named = "\n".join((claim.text, *(probe.command for probe in claim.probes)))
        found = [state.judge(replace(claim, text=named), evidence)]
    else:
        probes = tuple(probe for probe in claim.probes if _can_run_here(probe, evidence))
        found = [
            state.judge(replace(claim, paths=(), probes=probes), evidence),
            _by_the_checks(claim, evidence),
        ]
    made = [finding for finding in found if finding]
    return all_of(made) if made else unchecked(CANNOT_BE_RUN)


def _can_run_here(probe: Probe, evidence: Evidence) -> bool:
    assert evidence.runner
    run = run_once(evidence.runner, evidence.case.tree, probe.command)
    return run.ending == "exited" and not why_it_broke(run)


def _by_the_checks(claim: ReportedClaim, evidence: Evidence) -> Finding | None:
    """None where they ran something else, or less, than the claim is about."""
    if claim.kind != "verification" or claim.tool == "other":
        return None
    finding = verification.judge(replace(claim, receipts=(), linked=()), evidence)
    if finding.problem == "wrong_figure" and not _counts_these_tests(claim, evidence):
        return None
    if finding.status == "supported":
        return finding.model_copy(update={"reason": f"A fresh run agrees: {', '.join(finding.receipts)}."})
    if finding.status == "contradicted" or finding.problem == "failed":
        return finding.model_copy(update={"reason": finding.reason.removesuffix(f" {suites.CURE}")})
    return None


def _counts_these_tests(claim: ReportedClaim, evidence: Evidence) -> bool:
    """An earlier commit's message counted that commit's tests. A smaller count may be of some part."""
    outside = evidence.case.outside
    if not (outside and quotes(outside.about_the_head, claim.text)) or _may_count_skips(claim, evidence):
        return False
    return claim.scope == "all" or bool(claim.paths) or (claim.count or 0) > len(evidence.green_now)


def _may_count_skips(claim: ReportedClaim, evidence: Evidence) -> bool:
    """A test that is skipped here may have run on the author's machine."""
    seen = [results(run.receipt) for run in evidence.checks]
    skipped = {test for each in seen for test in each.skipped}
    if not claim.paths:
        surplus = (claim.count or 0) - len(evidence.green_now)
        return surplus > 0 and (surplus <= len(skipped) or any(each.skipped_files for each in seen))
    named = {test for path in claim.paths for test in evidence.named_tests(path)}
    files = tuple(f"{test.partition('::')[0]}::" for test in named)
    surplus = (claim.count or 0) - len(evidence.green_now & named)
    return 0 < surplus <= sum(test.startswith(files) for test in skipped)
