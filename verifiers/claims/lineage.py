"""What a claim rests on, and what falls with it. Nothing here does I/O."""

from collections.abc import Iterable
from dataclasses import replace

from ..case import Case
from ..records.verdicts import Claim, Finding
from .quotes import quotes, same_words
from .reported import Probe, ReportedClaim


def named_by(claim: ReportedClaim, case: Case) -> list[Claim]:
    return [case.earlier_claims[name] for name in claim.rests_on if name in case.earlier_claims]


def with_borrowed_probes(claim: ReportedClaim, case: Case) -> ReportedClaim:
    """Whoever repeats a supported finding may use its probe, which is run again on their own tree."""
    if claim.probes or claim.kind not in ("state", "causal"):
        return claim
    repeated = (
        other for other in (*case.child_claims, *premises(case)) if same_words(other.text, claim.text)
    )
    for other in (*named_by(claim, case), *repeated):
        if other.kind == claim.kind and other.status == "supported" and other.probes:
            probes = tuple(Probe(command, other.counterexample, by_auditor=False) for command in other.probes)
            return replace(
                claim, probes=probes, paths=claim.paths or other.paths, rests_on=(*claim.rests_on, other.id)
            )
    return claim


def rests_on(claim: ReportedClaim, finding: Finding, case: Case) -> tuple[str, ...]:
    """Those that were named, the premises, and the children's where it has no evidence of its own."""
    own = {receipt.id for receipt in case.receipts if receipt.agent == case.agent}
    alike = [other for other in case.child_claims if other.kind == claim.kind]
    if finding.status == "supported":
        # A completion builds on all the work that was merged, whatever the parent added to it.
        stands_alone = claim.kind in ("state", "causal") or not own.isdisjoint(finding.receipts)
        alike = [] if stands_alone else [other for other in alike if other.status == "supported"]
    return tuple(dict.fromkeys(other.id for other in (*named_by(claim, case), *premises(case), *alike)))


def without_a_probe(claim: ReportedClaim, case: Case) -> Finding:
    """A cause or a state that nobody has a way to check."""
    alike = (other for other in case.child_claims if other.kind == claim.kind)
    quoted = (other for other in (*case.child_claims, *premises(case)) if quotes(claim.text, other.text))
    repeated = [other for other in (*named_by(claim, case), *quoted, *alike) if other.lowers_tag]
    cure = "List it with a probe" + (" and paths" if claim.kind == "causal" else "") + ", or withdraw it."
    if repeated:
        return Finding(
            status="unbacked", reason=f"It repeats {repeated[0].id}, which is not supported. {cure}"
        )
    if claim.source == "listed" or case.brief.kind == "research":
        return Finding(status="unbacked", reason=f"Nothing tests it. {cure}")
    return Finding(status="unchecked", reason="It was said in passing, and nobody has a probe for it.")


def dependents(claim: str, claims: Iterable[Claim]) -> tuple[str, ...]:
    """All that rest on it, at any remove. `claims` come oldest first, and rest only on older ones."""
    fallen = {claim: None}
    for other in claims:
        if not fallen.keys().isdisjoint(other.rests_on):
            fallen[other.id] = None
    return tuple(fallen)[1:]


def premises(case: Case) -> list[Claim]:
    names = (premise.claim or "" for premise in case.brief.premises)
    return [case.earlier_claims[name] for name in names if name in case.earlier_claims]
