"""Turn keys and values, as typed in a flag or a file, into settings, or into one line on what is wrong."""

import difflib
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any, get_args

from pydantic import ValidationError

from ...sandboxes.refusal import Refusal
from .settings import Settings

Fields = dict[str, Any]
Naming = Callable[[str], str]
"""What to call a field in a message, such as `--max-cost`."""

VERSION = 1
DURATIONS = ("command_timeout", "exam_timeout", "max_time")
CHOICES = ("kind", "sandbox", "on_unverified", "effort", "audit_effort")
SECONDS_IN = {"s": 1, "m": 60, "h": 3600, "d": 86_400}
SPAN = re.compile(r"(\d+(?:\.\d+)?) ?([smhd]) ?")
MAX_SECONDS = 365 * SECONDS_IN["d"]


def known_keys(table: Mapping[str, Any], known: Collection[str], source: str) -> Fields:
    """A key may be spelled as its flag is: `final-check` for `final_checks`."""
    fields: Fields = {}
    for key, value in table.items():
        spelled = key.strip().lower().replace("-", "_")
        forms = (spelled, f"{spelled}s", re.sub("y$", "ies", spelled))
        field = next((name for name in forms if name in known), None)
        if field is None:
            nearest = difflib.get_close_matches(spelled, list(known), n=1, cutoff=0)[0]
            raise Refusal(f"{source} has the unknown key `{key}`; the nearest known one is `{nearest}`")
        if field in fields:
            raise Refusal(f"{source} gives `{field}` twice; keep one")
        fields[field] = value
    return fields


def check_version(version: object, source: str) -> None:
    if version not in (VERSION, str(VERSION)):
        raise Refusal(
            f"{source} has version {version!r}; write `version = {VERSION}`, or upgrade Countersign"
        )


def checked(fields: Mapping[str, Any], name: Naming) -> Fields:
    """Some of a run's settings, each in its proper type."""
    for field, value in fields.items():
        kind = Settings.model_fields[field].annotation
        if isinstance(value, bool) and bool not in (kind, *get_args(kind)):
            raise Refusal(f"{name(field)} is {str(value).lower()}, but is no switch; give it a value")
    timed = {field: seconds_in(fields[field], name(field)) for field in DURATIONS if field in fields}
    chosen = {field: str(fields[field]).strip().lower() for field in CHOICES if field in fields}
    try:
        settings = Settings.model_validate({"models": "any", "auditors": "any", **fields, **timed, **chosen})
    except ValidationError as error:
        raise Refusal(problem_in(error, name)) from error
    return {field: getattr(settings, field) for field in fields}


def problem_in(error: ValidationError, name: Naming) -> str:
    first = error.errors()[0]
    field, *within = [part for part in first["loc"] if isinstance(part, str)] or ["a value"]
    where = ": ".join((name(field), *within))
    if first["type"] == "missing":
        return f"{where} is missing; give it"
    if first["type"] in ("string_too_short", "too_short"):
        return f"{where} is empty; give it a value, or leave it out"
    if first["type"] == "tuple_type":
        return f"{where} cannot be {first['input']!r}; it should be a text in quotes, or a list of them"
    cure = re.sub(r"^Input|^Value error,", "it", first["msg"]).partition(", unable to")[0]
    return f"{where} cannot be {first['input']!r}; {cure}"


def seconds_in(value: object, where: str) -> float:
    text = str(value).strip().lower()
    if re.fullmatch(r"\d+(\.\d+)?", text):
        seconds = float(text)
    else:
        spans = [] if SPAN.sub("", text) else SPAN.findall(text)
        seconds = sum(float(number) * SECONDS_IN[unit] for number, unit in spans)
    if not 0 < seconds <= MAX_SECONDS:
        raise Refusal(f"{where} cannot be {value!r}; give seconds, or a time like 90m or 8h, up to a year")
    return seconds
