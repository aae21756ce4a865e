"""A requirement that the user adds is in the contract, whatever the auditor makes of it."""

from collections.abc import Collection, Mapping

from ..claims.quotes import either_quotes, quotes
from ..records.requirements import Contract, Requirement
from .unquoted import unquoted


def with_added(written: Contract, texts: Mapping[str, Collection[str]], base: str) -> Contract:
    """Mark the auditor's entries for each text. One that they do not cover gets its check at the audit.

    With each text come the ids of the requirements that are older than it.
    """
    for text, old in texts.items():
        about_it = [one for one in written.requirements if either_quotes(text, one.text)]
        marked = {one.id: one.model_copy(update={"added": True}) for one in about_it if one.id not in old}
        requirements = tuple(marked.get(one.id, one) for one in written.requirements)
        written = written.model_copy(update={"requirements": requirements})
        quotations = [text if quotes(one.text, text) else one.text for one in marked.values()]
        if not marked or unquoted(text, quotations):
            bare = Requirement(id=written.next_id, text=text, added=True, flaw="left_out", base=base)
            written = written.adding(bare)
    return written
