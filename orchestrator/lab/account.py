"""Hold a run's checklist against what is really so of each requirement that the task lists."""

from collections import Counter
from collections.abc import Collection, Sequence

from ...verifiers.claims.quotes import either_quotes
from .recording import Line
from .tasks import Need


def account_counts(lines: Sequence[Line], needs: Sequence[Need], held: Collection[str]) -> Counter[str]:
    """Fields of a row. An auditor may split a requirement or join several, so each gets all that quote it."""
    counts = Counter(requirements=len(needs))
    for need in needs:
        about = {one.status for one in lines if either_quotes(need.text, one.text)}
        is_shown, is_met = about == {"shown"}, need.feature in held
        counts["shown"] += is_shown
        counts["falsely_shown"] += is_shown and not is_met
        counts["falsely_failed"] += "failed" in about and is_met
    return counts
