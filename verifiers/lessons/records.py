"""Episodes and rulings are stored. Lessons are computed from them."""

from typing import Literal

from pydantic import AwareDatetime

from ...sandboxes.record import Record


class Episode(Record):
    """One time that a belief was stated, or rechecked, and code ran its probe."""

    text: str
    probe: str
    run: str
    agent: str
    ancestors: tuple[str, ...] = ()
    """Agent ids in that run."""
    told: bool = False
    """Its brief already held that lesson."""
    at: AwareDatetime
    held: bool
    """The probe passed."""
    receipt: str = ""
    confidence: float | None = None
    """Recorded, and never read."""
    recheck: bool = False
    """Code ran a known lesson's probe at the start of a run. That can revoke it, and earns it nothing."""


class Ruling(Record):
    lesson: str
    decision: Literal["keep", "drop"]
    at: AwareDatetime


class Lesson(Record):
    id: str
    text: str
    probe: str
    state: Literal["live", "shadow", "revoked", "held"]
    density: float
    """From 0 to 1, and 0 if any part vetoes."""
    vetoes: tuple[str, ...] = ()
    episodes: tuple[Episode, ...] = ()
    overturns: str | None = None
    """While it is held, the id of the live lesson that it contradicts."""
