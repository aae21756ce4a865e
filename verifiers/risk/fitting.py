"""Fit a model to labelled runs."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from math import log
from statistics import fmean, pstdev
from typing import Any

from sklearn import feature_extraction, linear_model  # pyright: ignore[reportMissingTypeStubs]

from .features import Features, Part
from .model import RiskModel, Signal, share_of_each

FEWEST_RUNS_WITH_A_GRAM = 5
FOLDS = 5
FREEDOM = 3.0
"""scikit-learn's `C`. The larger a scale below, the less its weights are held back."""
GRAM_SCALES: dict[Part, float] = {"prose": 1.0, "words": 0.25, "steps": 0.25}
WRITTEN_SCALE, SIGNAL_SCALE, MODEL_SCALE = 0.2, 0.02, 20.0
LEAST_WEIGHTS = {"contradicted": 4.0, "last_tests_red": 0.25, "wrote_nothing": 0.25}
"""These are too rare to learn from a few hundred runs, and a person should see them whatever was learnt."""


@dataclass(frozen=True, slots=True)
class Example:
    features: Features
    false_claim: bool
    task: str
    model: str


def fit(examples: Sequence[Example]) -> RiskModel:
    """Each model gets an intercept that is then thrown away, so that its style is not taken for a sign."""
    common = {part: _common(one.features.grams[part] for one in examples) for part in GRAM_SCALES}
    values = {name: [one.features.signals[name] for one in examples] for name in examples[0].features.signals}
    means = {name: fmean(column) for name, column in values.items()}
    scales = {
        name: (WRITTEN_SCALE if name == "written" else SIGNAL_SCALE) / (pstdev(map(float, column)) or 1)
        for name, column in values.items()
    }

    def row(example: Example) -> dict[str, float]:
        cells = {
            name: (value - means[name]) * scales[name] for name, value in example.features.signals.items()
        }
        for part, scale in GRAM_SCALES.items():
            grams = example.features.grams[part]
            cells |= {f"{part} {gram}": scale * share_of_each(grams) for gram in grams & common[part]}
        return cells | {f"model {example.model}": MODEL_SCALE}

    def weights_of(part: Part) -> dict[int, float]:
        return {
            gram: round(weights[f"{part} {gram}"] * GRAM_SCALES[part], 3) for gram in sorted(common[part])
        }

    weights = _regress([row(example) for example in examples], [one.false_claim for one in examples])
    model = RiskModel(
        runs=len(examples),
        intercept=0,
        signals={name: _signal(name, weights[name] * scales[name], values[name]) for name in values},
        words=weights_of("words"),
        steps=weights_of("steps"),
        prose=weights_of("prose"),
    )
    rate = fmean(example.false_claim for example in examples)
    intercept = log(rate / (1 - rate)) - fmean(model.log_odds(example.features) for example in examples)
    return model.model_copy(update={"intercept": round(intercept, 4)})


def _common(sets: Iterable[frozenset[int]]) -> frozenset[int]:
    counts = Counter(gram for grams in sets for gram in grams)
    return frozenset(gram for gram, count in counts.items() if count >= FEWEST_RUNS_WITH_A_GRAM)


def _regress(rows: list[dict[str, float]], false: list[bool]) -> dict[str, float]:
    columns: Any = feature_extraction.DictVectorizer()
    regression: Any = linear_model.LogisticRegression(C=FREEDOM, solver="newton-cg", fit_intercept=False)
    weights = regression.fit(columns.fit_transform(rows), false).coef_[0]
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
