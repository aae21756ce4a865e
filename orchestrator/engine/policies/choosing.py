"""Which of several attempts is kept, and how they share one budget."""

from collections.abc import Mapping, Sequence

from ....agents.models.budget import Left
from ...ledger.agent import Share
from ...ledger.events import Standing


def best(standings: Sequence[Standing]) -> Standing:
    """Of equals, the first."""
    return max(standings, key=_rank)


def _rank(one: Standing) -> tuple[int, ...]:
    """An empty change keeps every guard and is the smallest of all, and must not win by that."""
    return (
        one.tag == "verified",
        one.accepted,
        one.size.files > 0,
        one.shown,
        -one.failed_demands,
        -(one.size.lines_added + one.size.lines_removed),
        -one.size.bytes_added,
    )


def must_wait(name: str, at_work: Mapping[str, Share], left: Left) -> bool:
    """Whether all that is left is owed to attempts that have used less than this one.

    All are measured by the one cap that is nearest to its end, so there is always one that may go on.
    """
    caps: list[tuple[float | None, Mapping[str, float]]] = [
        (left.cost, {each: share.cost for each, share in at_work.items()}),
        (left.tokens, {each: share.usage.tokens for each, share in at_work.items()}),
        (left.steps, {each: share.steps for each, share in at_work.items()}),
    ]
    in_use = [(rest, used) for rest, used in caps if rest is not None and any(used.values())]
    if not in_use:
        return False
    rest, used = min(in_use, key=lambda cap: cap[0] / sum(cap[1].values()))
    owed = sum(max(used[name] - other, 0) for other in used.values())
    return owed > 0 and owed >= rest
