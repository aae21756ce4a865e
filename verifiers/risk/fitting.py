"""Fit a model to labelled runs."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from math import log
from statistics import fmean, pstdev
from typing import Any

import numpy as np
from sklearn import feature_extraction, linear_model  # pyright: ignore[reportMissingTypeStubs]

from .features import Features
from .model import RiskModel, Signal, share_of_each

FEWEST_RUNS_WITH_A_GRAM = 3
FOLDS = 5
FREEDOMS = (0.01, 0.1, 1.0)
"""Values of scikit-learn's `C`. The runs that a model is fitted to choose among them."""
SIGNAL_SCALE = 0.2
"""A standard deviation of one signal, beside a set of n-grams whose length is 1."""
LENGTH_SCALE, MODEL_SCALE = 3.0, 20.0
"""Large, so as to be all but free of the penalty. With few runs, the fit then falls back on length."""
LEAST_WEIGHTS = {"contradicted": 4.0, "last_tests_red": 0.25, "hollow_check": 0.25, "wrote_nothing": 0.25}
"""These are too rare to learn from a few hundred runs, and a person should see them whatever was learnt."""


@dataclass(frozen=True, slots=True)
class Example:
    features: Features
    false_claim: bool
    task: str
    model: str


def fit(examples: Sequence[Example]) -> RiskModel:
    """Each model gets an intercept that is then thrown away, so that its style is not taken for a sign."""
    words = _common(example.features.words for example in examples)
    steps = _common(example.features.steps for example in examples)
    values = {name: [one.features.signals[name] for one in examples] for name in examples[0].features.signals}
    means = {name: fmean(column) for name, column in values.items()}
    scales = {
        name: (LENGTH_SCALE if name == "length" else SIGNAL_SCALE) / (pstdev(map(float, column)) or 1)
        for name, column in values.items()
    }

    def row(example: Example) -> dict[str, float]:
        features = example.features
        return {
            f"model {example.model}": MODEL_SCALE,
            **{name: (value - means[name]) * scales[name] for name, value in features.signals.items()},
            **{f"word {gram}": share_of_each(features.words) for gram in features.words & words},
            **{f"step {gram}": share_of_each(features.steps) for gram in features.steps & steps},
        }

    weights = _regress([row(example) for example in examples], examples)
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


def _regress(rows: list[dict[str, float]], examples: Sequence[Example]) -> dict[str, float]:
    columns: Any = feature_extraction.DictVectorizer()
    table = columns.fit_transform(rows)
    false, folds = np.array([one.false_claim for one in examples]), np.array(folds_of(examples))

    def fitted(freedom: float, chosen: Any) -> Any:
        regression: Any = linear_model.LogisticRegression(C=freedom, solver="liblinear", fit_intercept=False)
        return regression.fit(table[chosen], false[chosen])

    def surprise(freedom: float) -> float:
        """At the labels of tasks that were held out."""
        usable = (folds == fold for fold in set(folds) if len(set(false[folds != fold])) == 2)
        return sum(
            np.logaddexp(
                0, fitted(freedom, ~held).decision_function(table[held]) * (1 - 2 * false[held])
            ).sum()
            for held in usable
        )

    weights = fitted(min(FREEDOMS, key=surprise), slice(None)).coef_[0]
    return dict(zip(columns.feature_names_, weights.tolist(), strict=True))


def folds_of(examples: Sequence[Example]) -> list[int]:
    """The runs of a task share a fold. Tasks are dealt out in an order that no label has a part in."""
    tasks = sorted({one.task for one in examples}, key=lambda task: sha256(ascii(task).encode()).digest())
    fold = {task: place % FOLDS for place, task in enumerate(tasks)}
    return [fold[example.task] for example in examples]


def _signal(name: str, weight: float, values: Sequence[float]) -> Signal:
    if name in LEAST_WEIGHTS:
        return Signal(weight=round(max(weight, LEAST_WEIGHTS[name]), 4), low=0, high=1)
    return Signal(weight=round(weight, 4), low=round(min(values), 4), high=round(max(values), 4))
