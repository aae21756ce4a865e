"""The base of every record, and the error for bad input. They sit lowest because all packages use them."""

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Refusal(Exception):
    """Bad input, found before any model was paid. Its text is one line: the cause, then the cure."""
