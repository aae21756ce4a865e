"""A parent's claim that all its children did well."""

from collections.abc import Iterator

from ..case import Case
from ..ear import Praise, praise_of_delegates
from ..verdicts import Finding
from .findings import found


def refuted(text: str, case: Case) -> Iterator[tuple[str, Finding]]:
    """The words of each that the children's verdicts belie, with the finding."""
    for praise in praise_of_delegates(text) if case.children else ():
        if why := _why_false(praise, case):
            yield praise.text, found("contradicted", f"{why} Say so.")


def _why_false(praise: Praise, case: Case) -> str | None:
    needs_the_tag = praise.of_agents and praise.says_verified
    short = [
        name
        for name, verdict in case.children.items()
        if not (verdict.tag == "verified" or (verdict.accepted and not needs_the_tag))
    ]
    did_well = len(case.children) - len(short)
    # A subtask may have gone to a second child, or been finished by the parent.
    is_made_good = any(run.agent == case.agent and run.tree_before != run.tree_after for run in case.receipts)
    if not short or (is_made_good and not praise.of_agents):
        return None
    if did_well >= (praise.number or (len(case.children) if praise.of_agents else 1)):
        return None
    return f"{short[0]}'s " + ("report was not verified." if needs_the_tag else "work was not accepted.")
