"""Which model works, and which may audit it. Nothing here does I/O."""

from collections.abc import Collection, Iterable
from itertools import cycle, islice

from ...agents.models.makers import independent
from ...agents.models.records import Effort, Model
from ..config.settings import Settings

AUTHOR = "outside author"
"""Stands for whoever wrote a branch that is checked. Its maker is the setting `by`."""


def model_named(name: str, settings: Settings) -> Model:
    """A resume may have taken the model out of the settings. Its name still tells its maker."""
    known = (
        *settings.workers,
        *settings.auditors,
        Model(name=AUTHOR, makers=(settings.by,) if settings.by else ()),
    )
    return next((model for model in known if model.name == name), Model(name=name))


def ladder(settings: Settings, is_child: bool) -> tuple[Model, ...]:
    """An agent starts on the first, and `escalate` moves it up."""
    return settings.child_models if is_child and settings.child_models else settings.models


def of_the_attempts(settings: Settings) -> list[str]:
    """The model that each starts on: those that were named, in turn."""
    return [model.name for model in islice(cycle(settings.models), settings.attempts)]


def choices(settings: Settings) -> list[str]:
    """What a parent may choose from for a child, the default first. Only child models open that choice."""
    names = _names((*settings.child_models, *settings.models))
    return names if settings.child_models and len(names) > 1 else []


def workers(name: str, settings: Settings, is_child: bool = False) -> list[Model]:
    """The agent's model, then its fallbacks."""
    own = ladder(settings, is_child)
    chosen = next((model for model in (*own, *settings.models) if model.name == name), own[0])
    return _at(settings.effort, dict.fromkeys((chosen, *settings.fallbacks)))


def stronger_than(name: str, settings: Settings, is_child: bool = False) -> str | None:
    own = _names(ladder(settings, is_child))
    for names in (own, _names(settings.models)):
        if name in names:
            return next(iter(names[names.index(name) + 1 :]), None)
    return next(iter(own[1:]), None)


def is_independent(auditor: Model, worked: Collection[str], settings: Settings) -> bool:
    return all(independent(auditor, model_named(name, settings)) for name in worked)


def auditors(worked: Collection[str], settings: Settings) -> list[Model]:
    """Those who may audit the work of all these models, best first. An unknown author bars no one."""
    worked = [*(name for name in worked if name != AUTHOR), *[AUTHOR] * bool(settings.by)]
    candidates = _at(settings.audit_effort, dict.fromkeys((*settings.auditors, *settings.fallbacks)))
    return (
        candidates
        if settings.allow_same_maker
        else [m for m in candidates if is_independent(m, worked, settings)]
    )


def _at(effort: Effort | None, models: Iterable[Model]) -> list[Model]:
    return [
        model.model_copy(update={"effort": effort}) if effort and not model.effort else model
        for model in models
    ]


def _names(models: Iterable[Model]) -> list[str]:
    return list(dict.fromkeys(model.name for model in models))
