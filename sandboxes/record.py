"""The base of every record, and the error for bad input. They sit lowest because all packages use them."""

from pydantic import BaseModel, ConfigDict

from .refusal import Refusal as Refusal


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)
