"""Which model works, and which may audit it. Nothing here does I/O."""

from collections.abc import Collection

from ...agents.models.makers import independent
from ...agents.models.records import Model
from ..settings import Settings


def model_named(name: str, settings: Settings) -> Model:
    """A resume may have taken the model out of the settings. Its name still tells its maker."""
    known = (*settings.models, *settings.fallbacks, *settings.auditors)
    return next((model for model in known if model.name == name), Model(name=name))


def workers(name: str, settings: Settings) -> list[Model]:
    """The agent's model, then its fallbacks."""
    chosen = next((model for model in settings.models if model.name == name), settings.models[0])
    return [chosen, *(model for model in settings.fallbacks if model != chosen)]


def stronger_than(name: str, settings: Settings) -> str | None:
    ladder = list(dict.fromkeys(model.name for model in settings.models))
    above = ladder[ladder.index(name) + 1 :] if name in ladder else ladder[1:]
    return above[0] if above else None


def is_independent(auditor: Model, worked: Collection[str], settings: Settings) -> bool:
    return all(independent(auditor, model_named(name, settings)) for name in worked)


def auditors(worked: Collection[str], settings: Settings) -> list[Model]:
    """Those who may audit the work of all these models, best first."""
    candidates = list(dict.fromkeys((*settings.auditors, *settings.fallbacks)))
    return (
        candidates
        if settings.allow_same_maker
        else [m for m in candidates if is_independent(m, worked, settings)]
    )
