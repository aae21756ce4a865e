"""The claim that the task is done."""

from collections.abc import Sequence

from ..exam.outcome import Exam
from ..records.verdicts import Finding


def decide(exam: Exam, others: Sequence[Finding]) -> Finding:
    """`others` are the findings on the report's other claims, by which research is judged."""
    if exam.case.brief.kind != "research":
        open_proofs = [proof for proof in exam.proofs if proof.ground not in ("hidden_checks", "contract")]
        return Finding(
            status=exam.status,
            reason=exam.account,
            receipts=exam.receipts,
            probes=tuple(proof.command for proof in open_proofs if not proof.tests),
            tests=tuple(test for proof in open_proofs for test in proof.tests),
        )
    supported = [finding for finding in others if finding.status == "supported"]
    if not supported:
        reason = "No finding is supported. List each as a claim, with a probe that shows it."
        return Finding(status="unbacked", reason=reason)
    receipts = tuple(dict.fromkeys(receipt for finding in supported for receipt in finding.receipts))
    return Finding(status="supported", reason="Its findings include supported ones.", receipts=receipts)
