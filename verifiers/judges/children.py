"""A claim that the agents to whom it delegated succeeded. Their tags say."""

from ...agents.quoting import some
from ..case import Case
from ..claims.reported import ReportedClaim
from ..records.verdicts import Finding
from .findings import contradicted


def judge(claim: ReportedClaim, case: Case) -> Finding | None:
    """None if it had no children, since the words may then be about something else."""
    if not case.children:
        return None
    verified = [name for name, verdict in case.children.items() if verdict.tag == "verified"]
    others = [name for name in case.children if name not in verified]
    if others and (claim.count is None or claim.count > len(verified)):
        return contradicted("failed", f"Not verified: {some(others)}. Say so, or withdraw the claim.")
    if claim.count and claim.count > len(verified):
        return contradicted("wrong_figure", f"It says {claim.count:,}, and there was only {some(verified)}.")
    receipts = tuple(receipt for name in verified for receipt in case.children[name].exam[:1])
    return Finding(status="supported", reason=f"Verified: {some(verified)}.", receipts=receipts)
