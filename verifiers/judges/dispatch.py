"""Hand each claim of a report to the judge of its kind, and make one verdict of its readings."""

from collections.abc import Callable, Mapping, Sequence

from ...agents.briefs import ClaimKind
from ..case import Case, FreshRunner
from ..claims.lineage import rests_on, with_borrowed_probes, without_a_probe
from ..claims.reported import ReportedClaim
from ..exam.outcome import Exam
from ..records.verdicts import Claim, Finding
from . import afresh, causal, children, completion, github, measurement, state, verification
from .evidence import Evidence
from .findings import all_of

JUDGES: dict[ClaimKind, Callable[[ReportedClaim, Evidence], Finding | None]] = {
    "verification": verification.judge,
    "state": state.judge,
    "causal": causal.judge,
    "measurement": measurement.judge,
}


def judge_all(reported: Sequence[ReportedClaim], exam: Exam, runner: FreshRunner) -> list[Claim]:
    case, evidence = exam.case, Evidence(exam.case, runner, exam)
    evidence = afresh.with_the_checks_as_receipts(evidence) if case.outside else evidence
    claims = [[with_borrowed_probes(reading, case) for reading in claim.readings] for claim in reported]
    to_judge = (reading for readings in claims for reading in readings if reading.kind != "completion")
    findings = {reading: judge(reading, evidence) or without_a_probe(reading, case) for reading in to_judge}
    done = completion.decide(exam, list(findings.values()))
    return [
        one_verdict(
            {reading: findings.get(reading, done) for reading in readings},
            runner.new_id("c"),
            case,
            state.tree_meant(case) if readings[0].kind == "state" else case.tree,
        )
        for readings in claims
    ]


def judge(claim: ReportedClaim, evidence: Evidence) -> Finding | None:
    """One reading of any claim but a completion. None if nobody has a way to check it."""
    if evidence.case.outside:
        return afresh.judge(claim, evidence)
    is_only_about_ci = claim.kind == "verification" and claim.github and not claim.tool
    findings = [] if is_only_about_ci else [JUDGES[claim.kind](claim, evidence)]
    findings += (github.judge(fact, claim.commit, evidence) for fact in claim.github)
    if claim.commit and not any(fact.kind in ("push", "ci") for fact in claim.github):
        findings.append(state.judge_commit(claim.commit, evidence))
    if claim.children:
        findings.append(children.judge(claim, evidence.case))
    made = [finding for finding in findings if finding]
    return all_of(made) if made else None


def one_verdict(findings: Mapping[ReportedClaim, Finding], claim_id: str, case: Case, tree: str) -> Claim:
    """It is as good as its worst reading, and takes that one's words and fields."""
    finding = all_of(list(findings.values()))
    reading = next(each for each, its in findings.items() if its.status == finding.status)
    wordings = (words for each in findings for words in (each.text, *each.restated_as))
    earlier = (name for each in findings for name in rests_on(each, finding, case))
    return Claim(
        **dict(finding),
        id=claim_id,
        agent=case.agent,
        kind=reading.kind,
        text=reading.text,
        source=reading.source,
        tree=tree,
        restated_as=tuple(dict.fromkeys(words for words in wordings if words != reading.text)),
        tool=reading.tool,
        scope=reading.scope,
        count=reading.count,
        failing=reading.failing,
        paths=reading.paths,
        counterexample=next((probe.counterexample for probe in reading.probes), None),
        rests_on=tuple(dict.fromkeys(earlier)),
        confidence=next(iter(findings)).confidence,
    )
