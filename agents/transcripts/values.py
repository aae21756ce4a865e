"""Take values from JSON of any shape. One of the wrong type counts as absent."""

import json
from typing import Any, cast

Json = dict[str, Any]


def as_object(value: object) -> Json:
    return cast(Json, value) if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return cast(list[Any], value) if isinstance(value, list) else []


def as_text(value: object) -> str:
    return value if isinstance(value, str) else ""


def as_int(value: object) -> int | None:
    return value if isinstance(value, int) and not isinstance(value, bool) else None


def as_flag(value: object) -> bool | None:
    return value if isinstance(value, bool) else None


def as_id(value: object) -> str:
    return str(value) if isinstance(value, str | int) else ""


def objects(value: object) -> list[Json]:
    return [cast(Json, item) for item in as_list(value) if isinstance(item, dict)]


def at(value: object, *keys: str) -> Any:
    for key in keys:
        value = as_object(value).get(key)
    return value


def first_text(record: Json, *keys: str) -> str:
    return next((text for key in keys if (text := as_text(record.get(key)))), "")


def decoded(value: object) -> Any:
    """What a string holds as JSON, or None. Any other value is returned as it is."""
    if not isinstance(value, str):
        return value
    try:
        return json.loads(value, strict=False)
    except (ValueError, RecursionError):
        return None


def words_of(content: object) -> str:
    """The text of a message's content, be that a string or a list of parts."""
    if isinstance(content, str):
        return content
    parts = (as_text(part) or as_text(at(part, "text")) for part in as_list(content) or [content])
    return "\n".join(part for part in parts if part)
