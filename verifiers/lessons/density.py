"""Provenance density: volume, spread and cohesion, any one of which can veto."""

from collections.abc import Sequence
from datetime import timedelta

from ...agents.quoting import counted
from .likeness import cannot_fail
from .records import Episode

FEWEST_EPISODES = 4
FEWEST_RUNS = 2
BURST = timedelta(minutes=10)
RESULTS_COMPARED = 8


def density(
    probe: str, episodes: Sequence[Episode], results: Sequence[bool]
) -> tuple[float, tuple[str, ...]]:
    """The score and the vetoes, from a belief's episodes and the results of its own probe, oldest first."""
    witnesses = independent(episodes)
    runs = len({episode.run for episode in witnesses})
    recent = results[-RESULTS_COMPARED:]
    vetoes: list[str] = []
    if len(witnesses) < FEWEST_EPISODES:
        vetoes.append(
            f"Volume: {counted(len(witnesses), 'independent episode')}, of {FEWEST_EPISODES} needed."
        )
    if runs < FEWEST_RUNS:
        vetoes.append("Spread: it has not been seen in more than one run.")
    elif witnesses[-1].at - witnesses[0].at < BURST:
        vetoes.append(f"Spread: it was seen in one burst, within {BURST.total_seconds() / 60:g} minutes.")
    if cannot_fail(probe):
        vetoes.append("Cohesion: its probe cannot fail, so it shows nothing.")
    elif not all(recent):
        vetoes.append(
            f"Cohesion: its probe failed {recent.count(False)} of its last {counted(len(recent), 'run')}."
        )
    volume, spread = min(1, len(witnesses) / (2 * FEWEST_EPISODES)), min(1, runs / (2 * FEWEST_RUNS))
    return 0.0 if vetoes else round((volume * spread) ** 0.5, 2), tuple(vetoes)


def independent(episodes: Sequence[Episode]) -> list[Episode]:
    """One for each agent that found it for itself. An ancestor may only be repeating its descendant."""
    firsts: dict[tuple[str, str], Episode] = {}
    for episode in episodes:
        if episode.held and not (episode.told or episode.recheck or cannot_fail(episode.probe)):
            firsts.setdefault((episode.run, episode.agent), episode)
    ancestors = {(episode.run, ancestor) for episode in episodes for ancestor in episode.ancestors}
    return [episode for who, episode in firsts.items() if who not in ancestors]
