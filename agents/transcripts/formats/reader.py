"""What every format's reader does."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path

from ..draft import Draft
from ..values import Json, as_id, at


class Reader(ABC):
    format: str

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.log = draft.log()

    @staticmethod
    @abstractmethod
    def recognises(record: Json) -> bool: ...

    @abstractmethod
    def read(self, record: Json) -> bool:
        """False for a record that it does not know."""

    def describe(self, header: Json) -> None:
        """Take the other fields of the document that held the records."""
        thread = self.log.thread
        names = (as_id(header.get(key)) for key in ("trajectory_id", "instance_id", "session_id", "id"))
        thread.id = next(filter(None, names), thread.id)
        models = (at(header, *keys) for keys in MODEL_AT)
        thread.model = thread.model or next((model for model in models if isinstance(model, str)), None)

    def companions(self, path: Path) -> Iterable[Path]:
        """The files of sub-agents. Each is read to its end before the next is asked for."""
        return ()


MODEL_AT = (
    ("model",),
    ("agent", "model_name"),
    ("agent", "llm", "model"),
    ("model_config", "model_name"),
    ("metadata", "llm_config", "model"),
    ("info", "config", "model", "model_name"),
)
