"""One verdict for a claim, from the finding on each of its readings."""

from collections.abc import Mapping

from ..case import Case
from ..claims.lineage import rests_on
from ..claims.reported import ReportedClaim
from ..records.verdicts import Claim, Finding
from .findings import all_of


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
