"""What a search for leads found, and what it could not look for."""

from typing import Literal

from ...sandboxes.record import Record

Kind = Literal["not_run", "mutant", "removed_name", "unresolved_import", "suppression", "stub", "generated"]
Obstacle = Literal["turned_off", "not_accepted", "no_check", "too_slow", "no_grammar", "too_large", "failed"]


class Lead(Record):
    kind: Kind
    path: str
    line: int
    """Counted from 1, in the work's own tree."""
    detail: str
    """The code or the name that it is about. An agent may have written it."""


class Missing(Record):
    """Leads that could not be looked for, so their absence says nothing."""

    kinds: tuple[Kind, ...]
    obstacle: Obstacle
    paths: tuple[str, ...] = ()
    """Empty if it holds for the whole change."""


class Leads(Record):
    found: tuple[Lead, ...] = ()
    missing: tuple[Missing, ...] = ()
    check: str | None = None
    """The command that the experiments ran."""
