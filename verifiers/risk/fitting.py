"""Fit a model to labelled runs."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import log
from statistics import fmean, pstdev
from typing import Any

from sklearn import feature_extraction, linear_model  # pyright: ignore[reportMissingTypeStubs]

from .features import Features
from .model import RiskModel, Signal, share_of_each

FEWEST_RUNS_WITH_A_GRAM = 3
STRENGTH = 1.0
"""scikit-learn's `C`."""
SIGNAL_SCALE = 0.2
"""A standard deviation of one signal, beside a set of n-grams whose length is 1."""
MODEL_SCALE = 10.0
"""Large, so that each model's own rate of false claims is all but free of the penalty."""
LEAST_WEIGHTS = {"contradicted": 1.5, "last_tests_red": 0.25, "hollow_at_end": 0.25, "wrote_nothing": 0.25}
"""These are too rare to learn from a few hundred runs, and a person should see them whatever was learnt."""


@dataclass(frozen=True, slots=True)
class Example:
    features: Features
    false_claim: bool
    task: str
    model: str
    length: int


def fit(examples: Sequence[Example]) -> RiskModel:
    """Each model gets an intercept that is then thrown away, so that its style is not taken for a sign."""
    words = _common(example.features.words for example in examples)
    steps = _common(example.features.steps for example in examples)
    values = {name: [one.features.signals[name] for one in examples] for name in examples[0].features.signals}
    means = {name: fmean(column) for name, column in values.items()}
    scales = {name: SIGNAL_SCALE / (pstdev(map(float, column)) or 1) for name, column in values.items()}

    def row(example: Example) -> dict[str, float]:
        features = example.features
        return {
            f"model {example.model}": MODEL_SCALE,
            **{name: (value - means[name]) * scales[name] for name, value in features.signals.items()},
            **{f"word {gram}": share_of_each(features.words) for gram in features.words & words},
            **{f"step {gram}": share_of_each(features.steps) for gram in features.steps & steps},
        }

    weights = _regress([row(example) for example in examples], [one.false_claim for one in examples])
    model = RiskModel(
        runs=len(examples),
        intercept=0,
        signals={name: _signal(name, weights[name] * scales[name], values[name]) for name in values},
        words={gram: round(weights[f"word {gram}"], 4) for gram in sorted(words)},
        steps={gram: round(weights[f"step {gram}"], 4) for gram in sorted(steps)},
    )
    rate = fmean(example.false_claim for example in examples)
    intercept = log(rate / (1 - rate)) - fmean(model.log_odds(example.features) for example in examples)
    return model.model_copy(update={"intercept": round(intercept, 4)})


def _common(sets: Iterable[frozenset[int]]) -> frozenset[int]:
    counts = Counter(gram for grams in sets for gram in grams)
    return frozenset(gram for gram, count in counts.items() if count >= FEWEST_RUNS_WITH_A_GRAM)


def _regress(rows: list[dict[str, float]], labels: list[bool]) -> dict[str, float]:
    columns: Any = feature_extraction.DictVectorizer()
    regression: Any = linear_model.LogisticRegression(C=STRENGTH, solver="newton-cg", fit_intercept=False)
    regression.fit(columns.fit_transform(rows), labels)
    return dict(zip(columns.feature_names_, regression.coef_[0].tolist(), strict=True))


def _signal(name: str, weight: float, values: Sequence[float]) -> Signal:
    if name in LEAST_WEIGHTS:
        return Signal(weight=round(max(weight, LEAST_WEIGHTS[name]), 4), low=0, high=1)
    return Signal(weight=round(weight, 4), low=round(min(values), 4), high=round(max(values), 4))
