"""How well scores rank false claims above true ones, among the runs of one model and on tasks not seen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .fitting import Example, fit, folds_of

RESAMPLES = 1000


@dataclass(frozen=True, slots=True)
class Estimate:
    value: float
    low: float
    high: float
    """A 95% interval, from resampling tasks."""

    def __str__(self) -> str:
        return f"{self.value:.2f} ({self.low:.2f} to {self.high:.2f})"


def held_out_scores(examples: Sequence[Example]) -> list[float] | None:
    """Each run's score from a model that saw no run of its task. None if the tasks are too few for that."""
    folds, scores = folds_of(examples), [0.0] * len(examples)
    for fold in set(folds):
        rest = [example for example, its in zip(examples, folds, strict=True) if its != fold]
        if len({example.false_claim for example in rest}) < 2:
            return None
        model = fit(rest)
        for at, its in enumerate(folds):
            if its == fold:
                scores[at] = model.log_odds(examples[at].features)
    return scores


def auroc(
    examples: Sequence[Example], scores: Sequence[float], less: Sequence[float] | None = None
) -> Estimate | None:
    """The share of pairs, a false claim and a true one by the same model, in which the false scores higher.

    With `less`, the lead over those other scores. None if no model has claims of both kinds.
    """
    draws = _resampled(examples, scores)
    if less is not None:
        draws -= _resampled(examples, less)
    if np.isnan(draws[0]):
        return None
    low, high = np.nanpercentile(draws, [2.5, 97.5])
    return Estimate(float(draws[0]), float(low), float(high))


def _resampled(examples: Sequence[Example], scores: Sequence[float]) -> NDArray[np.float64]:
    """The AUROC of the runs as they are, and then of each resample of their tasks."""
    names, tasks = np.unique([example.task for example in examples], return_inverse=True)
    models = np.unique([example.model for example in examples], return_inverse=True)[1]
    false = np.array([example.false_claim for example in examples])
    # Ranks that keep the models apart let one pass count the pairs of them all.
    ranks = np.unique(scores, return_inverse=True)[1]
    places, ranks = np.unique(models * len(examples) + ranks, return_inverse=True)
    first_of_model = np.searchsorted(places, places - places % len(examples))
    random = np.random.default_rng(0)
    draws = np.full(RESAMPLES + 1, np.nan)
    for draw in range(RESAMPLES + 1):
        drawn = random.integers(len(names), size=len(names)) if draw else np.arange(len(names))
        weights = np.bincount(drawn, minlength=len(names))[tasks]
        bad, good = np.bincount(ranks, weights * false), np.bincount(ranks, weights * ~false)
        below = np.cumsum(good) - good
        won = bad @ (below - below[first_of_model] + good / 2)
        if pairs := np.bincount(models, weights * false) @ np.bincount(models, weights * ~false):
            draws[draw] = won / pairs
    return draws
