import pytest

from countersign.agents.briefs import Brief, Premise, Report
from countersign.verifiers.case import Case
from countersign.verifiers.claims.lineage import with_borrowed_probes, without_a_probe
from countersign.verifiers.claims.reported import ReportedClaim
from countersign.verifiers.records.verdicts import Claim

POOL, IN_GERMAN = "The pool is too small.", "Der Pool ist zu klein."


def case_after(status, edge, **fields):
    """An earlier cause, `c1`, that came up from a child or down as a premise."""
    said = {"kind": "causal", "text": POOL, "source": "listed"}
    earlier = Claim(id="c1", agent="a2", tree="t", status=status, reason="", **said, **fields)
    return Case(
        agent="a1",
        brief=Brief(task="Go.", premises=(Premise(text=POOL, claim="c1"),) if edge == "premise" else ()),
        report=Report(summary=""),
        base="b",
        tree="t",
        child_claims=(earlier,) if edge == "child" else (),
        earlier_claims={"c1": earlier},
    )


@pytest.mark.parametrize(
    ("edge", "kind", "text", "rests_on", "status"),
    [
        ("child", "causal", IN_GERMAN, (), "unbacked"),
        ("child", "state", IN_GERMAN, ("c1",), "unbacked"),
        ("child", "state", "As it turns out, the **pool** is too small", (), "unbacked"),
        ("child", "state", "The docs are in English.", (), "unchecked"),
        ("premise", "causal", IN_GERMAN, ("c1",), "unbacked"),
        ("premise", "causal", POOL, (), "unbacked"),
        ("premise", "causal", "It came from floats.", (), "unchecked"),
    ],
)
def test_repeating_an_unsupported_claim_lowers_the_tag(edge, kind, text, rests_on, status):
    claim = ReportedClaim(kind, text, "heard", rests_on=rests_on)
    assert without_a_probe(claim, case_after("unbacked", edge)).status == status


@pytest.mark.parametrize(
    ("status", "text", "rests_on", "borrowed"),
    [
        ("supported", "the pool is too small", (), ["./probe"]),
        ("supported", IN_GERMAN, ("c1",), ["./probe"]),
        ("supported", f"It is false that {POOL}", (), []),
        ("contradicted", POOL, ("c1",), []),
    ],
)
def test_only_a_repeat_of_a_supported_claim_borrows_its_probe(status, text, rests_on, borrowed):
    claim = ReportedClaim("causal", text, "heard", rests_on=rests_on)
    claim = with_borrowed_probes(claim, case_after(status, "child", probes=("./probe",)))
    assert [probe.command for probe in claim.probes] == borrowed
