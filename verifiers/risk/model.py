"""A logistic model as plain weights, and the file that holds them."""

import json
from collections.abc import Mapping
from functools import cache
from math import sqrt, tanh
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, ValidationError

from ...agents.quoting import one_line
from ...sandboxes.record import Record
from ...sandboxes.refusal import Refusal
from .conduct import Conduct
from .features import Features, Part, features_of

SHIPPED = Path(__file__).with_name("model.json")
LARGEST_FILE = 50_000_000

Number = Annotated[float, Field(allow_inf_nan=False, ge=-1e6, le=1e6)]


class Signal(Record):
    weight: Number
    low: Number
    high: Number
    """A value is held within these, so that a run unlike any in training is not scored by its size alone."""


class RiskModel(Record):
    format: Literal["countersign-risk"] = "countersign-risk"
    version: Literal[1, 2] = 2
    runs: int
    """How many it was fitted on."""
    intercept: Number
    signals: dict[str, Signal]
    words: dict[int, Number]
    steps: dict[int, Number]
    prose: dict[int, Number] = Field(default_factory=dict[int, Number])
    """Version 1 has none."""

    def risk(self, conduct: Conduct) -> float:
        return round((1 + tanh(self.log_odds(features_of(conduct)) / 2)) / 2, 4)

    def log_odds(self, features: Features) -> float:
        signals = sum(
            signal.weight * min(max(features.signals.get(name, 0), signal.low), signal.high)
            for name, signal in self.signals.items()
        )
        weights: dict[Part, Mapping[int, float]] = {
            "words": self.words,
            "steps": self.steps,
            "prose": self.prose,
        }
        return (
            self.intercept
            + signals
            + sum(_sum(weights[part], found) for part, found in features.grams.items())
        )

    def save(self, path: Path) -> None:
        try:
            path.write_text(self.model_dump_json() + "\n", encoding="utf-8")
        except OSError as error:
            raise Refusal(f"The risk model cannot be written to {path}: {error.strerror}.") from None


def share_of_each(grams: frozenset[int]) -> float:
    """Gives a set of n-grams unit length, so that long texts do not weigh more."""
    return 1 / sqrt(len(grams) or 1)


def _sum(weights: Mapping[int, float], grams: frozenset[int]) -> float:
    return share_of_each(grams) * sum(weights.get(gram, 0) for gram in grams)


@cache
def shipped_model() -> RiskModel:
    return load_model(SHIPPED)


def load_model(path: Path) -> RiskModel:
    try:
        with path.open("rb") as file:
            stored = json.loads(file.read(LARGEST_FILE))
    except OSError as error:
        raise Refusal(f"The risk model {path} cannot be read: {error.strerror}.") from None
    except (ValueError, RecursionError):
        stored = None
    match stored:
        case {"format": "countersign-risk", "version": 1 | 2}:
            try:
                return RiskModel.model_validate(stored)
            except ValidationError as error:
                where = one_line(".".join(map(str, error.errors()[0]["loc"])))
                raise Refusal(f"The risk model {path} is damaged at `{where}`. Train it again.") from None
        case {"format": "countersign-risk"}:
            raise Refusal(f"The risk model {path} is from a later release. Upgrade, or train it again.")
        case _:
            raise Refusal(f"{path} is not a risk model. `countersign audit --train` makes one.")
