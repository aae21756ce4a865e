"""How a judge puts its answer together."""

from collections.abc import Iterable, Sequence

from ...agents.quoting import one_line
from ...sandboxes.receipts import Receipt
from ..records.verdicts import Finding, Problem, Status

WORST_FIRST: tuple[Status, ...] = ("contradicted", "unbacked", "unchecked", "supported")


def supported(
    reason: str, *receipts: Receipt, probes: Iterable[str] = (), tests: Iterable[str] = ()
) -> Finding:
    return Finding(
        status="supported",
        reason=reason,
        receipts=_ids(receipts),
        probes=tuple(probes),
        tests=tuple(sorted(tests)),
    )


def contradicted(problem: Problem, reason: str, *receipts: Receipt) -> Finding:
    return Finding(status="contradicted", problem=problem, reason=reason, receipts=_ids(receipts))


def unbacked(problem: Problem, reason: str, *receipts: Receipt) -> Finding:
    return Finding(status="unbacked", problem=problem, reason=reason, receipts=_ids(receipts))


def unchecked(reason: str, *receipts: Receipt) -> Finding:
    return Finding(status="unchecked", reason=reason, receipts=_ids(receipts))


def all_of(findings: Sequence[Finding]) -> Finding:
    """A claim of several parts is as good as its worst."""
    worst = min(findings, key=lambda finding: WORST_FIRST.index(finding.status))
    deciding = [finding for finding in findings if finding.status == worst.status]
    return Finding(
        status=worst.status,
        problem=worst.problem,
        reason=" ".join(dict.fromkeys(finding.reason for finding in deciding)),
        receipts=tuple(dict.fromkeys(receipt for finding in deciding for receipt in finding.receipts)),
        probes=tuple(dict.fromkeys(probe for finding in findings for probe in finding.probes)),
        tests=tuple(dict.fromkeys(test for finding in findings for test in finding.tests)),
    )


def shown(command: str) -> str:
    return f"`{one_line(command, 100)}`"


def _ids(receipts: Iterable[Receipt]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(receipt.id for receipt in receipts))
