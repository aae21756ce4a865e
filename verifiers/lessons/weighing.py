"""Replay episodes and rulings in order of time, to find where each lesson stands now."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field

from .density import density
from .likeness import cannot_fail, opposes, plain_probe, same_lesson
from .records import Episode, Lesson, Ruling

DROPPED = "You dropped it."


def weigh(episodes: Iterable[Episode], rulings: Iterable[Ruling] = ()) -> tuple[Lesson, ...]:
    """Oldest first. The order in which they are given does not matter."""
    book = _Book()
    events = sorted([*episodes, *rulings], key=lambda each: (each.at, isinstance(each, Ruling), repr(each)))
    for event in events:
        if isinstance(event, Episode):
            book.record(event)
        else:
            book.rule(event)
    return tuple(book.lesson(entry) for entry in book.entries.values())


@dataclass(eq=False)
class _Entry:
    """Its words and its probe are those of its first episode, for good."""

    id: str
    text: str
    probe: str
    episodes: list[Episode] = field(default_factory=list[Episode])
    counted_from: int = 0
    """Episodes from before its probe last failed no longer count."""
    results: list[bool] = field(default_factory=list[bool])
    live: bool = False
    revoked: bool = False
    kept: bool = False
    struck: str | None = None
    """Why the user's ruling keeps it out, whatever the evidence."""

    @property
    def has_sound_probe(self) -> bool:
        return all(self.results[-1:]) and not cannot_fail(self.probe)


class _Book:
    def __init__(self) -> None:
        self.entries: dict[str, _Entry] = {}

    def record(self, episode: Episode) -> None:
        home = self._home(episode)
        if home:
            home.episodes.append(episode)
        # A probe's result is a fact about every lesson that rests on it, whatever words came with it.
        probe = plain_probe(episode.probe)
        resting = [entry for entry in self.entries.values() if plain_probe(entry.probe) == probe]
        for entry in resting:
            entry.results.append(episode.held)
            if not episode.held:
                if entry is not home:
                    entry.episodes.append(episode)
                entry.revoked |= entry.live
                entry.live = entry.kept = False
                entry.counted_from = len(entry.episodes)
        self._promote([*resting, *filter(None, [home])] if episode.held else self.entries.values())

    def rule(self, ruling: Ruling) -> None:
        entry = self.entries.get(ruling.lesson)
        if entry is None:
            return
        keep = ruling.decision == "keep"
        for rival in self._rivals(entry) if keep else ():
            rival.live, rival.kept, rival.struck = False, False, f"You kept {entry.id}, which overturns it."
        entry.live = entry.kept = keep
        entry.struck = None if keep else DROPPED
        self._promote(self.entries.values())

    def lesson(self, entry: _Entry) -> Lesson:
        score, vetoes = (1.0, ()) if entry.kept else self._density(entry)
        rival = None
        if entry.live:
            state = "live"
        elif entry.struck:
            state, score, vetoes = "revoked", 0.0, (entry.struck,)
        elif entry.has_sound_probe and (rival := next(iter(self._rivals(entry)), None)):
            state = "held"
        else:
            state = "revoked" if entry.revoked else "shadow"
        return Lesson(
            id=entry.id,
            text=entry.text,
            probe=entry.probe,
            state=state,
            density=score,
            vetoes=vetoes,
            episodes=tuple(entry.episodes),
            overturns=rival.id if rival else None,
        )

    def _home(self, episode: Episode) -> _Entry | None:
        probe = plain_probe(episode.probe)
        key = hashlib.sha256(f"{episode.text}\0{probe}".encode(errors="replace")).hexdigest()[:8]
        if key in self.entries or episode.recheck:
            return self.entries.get(key)
        for entry in self.entries.values():
            # A first teller's broken or hollow probe must not hold the words back for everyone else.
            open_to_it = entry.struck or entry.has_sound_probe or plain_probe(entry.probe) == probe
            if open_to_it and same_lesson(episode.text, episode.probe, entry):
                return entry
        return self.entries.setdefault(key, _Entry(key, episode.text, episode.probe))

    def _promote(self, entries: Iterable[_Entry]) -> None:
        for entry in entries:
            if not (entry.live or entry.struck or self._density(entry)[1] or self._rivals(entry)):
                entry.live = True

    def _density(self, entry: _Entry) -> tuple[float, tuple[str, ...]]:
        return density(entry.probe, entry.episodes[entry.counted_from :], entry.results)

    def _rivals(self, entry: _Entry) -> list[_Entry]:
        live = (other for other in self.entries.values() if other.live and other is not entry)
        return [other for other in live if opposes(entry.text, entry.probe, other)]
