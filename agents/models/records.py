"""A model, and what a call to one gives back."""

from typing import Any, Literal

from ...sandboxes.record import Record

Message = dict[str, Any]
"""A chat message in OpenAI's shape, kept whole: reasoning blocks and their signatures live in it."""

Tool = dict[str, Any]

CallPurpose = Literal["work", "contract", "audit", "second_look"]
"""All but `work` are the auditor's. In a second look it is shown how its new checks ran."""

Effort = Literal["none", "low", "medium", "high", "xhigh", "max", "default"]
"""How hard a model thinks. `default` leaves that to its provider."""


class Model(Record):
    name: str
    """A LiteLLM name."""
    endpoint: str | None = None
    key_env: str | None = None
    """The variable that holds its key. With an `endpoint` and none named, no key is sent."""
    makers: tuple[str, ...] = ()
    """Who trained it, where the user says so. Otherwise its name tells."""
    input_price: float | None = None
    """US dollars for a million tokens, as are the next two."""
    output_price: float | None = None
    cached_price: float | None = None
    context_tokens: int | None = None
    native_tools: bool = True
    effort: Effort | None = None
    """Unless it is stated, `high` for a model that is known to reason."""

    def __hash__(self) -> int:
        return hash(self.name)


class Usage(Record):
    input_tokens: int = 0
    """Cached ones included."""
    output_tokens: int = 0
    cached_tokens: int = 0
    cost: float | None = 0.0
    """US dollars. None once any part has no known price."""

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            cached_tokens=self.cached_tokens + other.cached_tokens,
            cost=None if self.cost is None or other.cost is None else self.cost + other.cost,
        )


class Price(Record):
    """US dollars for a million tokens."""

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None

    def of(self, input_tokens: int, output_tokens: int, cache_reads: int = 0, cache_writes: int = 0) -> float:
        """`input_tokens` includes those that were read from the cache or written to it."""
        parts = (
            (input_tokens - cache_reads - cache_writes, self.input),
            (cache_reads, self.cache_read),
            (cache_writes, self.cache_write),
            (output_tokens, self.output),
        )
        return sum(tokens * (self.input if rate is None else rate) for tokens, rate in parts) / 1e6


class ToolCall(Record):
    id: str
    name: str
    arguments: str


class Reply(Record):
    model: str
    """The name of the model that answered, which may be a fallback."""
    message: Message
    """With `tool_calls`, even from a model that wrote them as text."""
    finish_reason: str = "stop"
    usage: Usage = Usage()
    seconds: float = 0.0

    @property
    def text(self) -> str:
        return self.message.get("content") or ""

    @property
    def cut_off(self) -> bool:
        return self.finish_reason in ("length", "content_filter")

    @property
    def calls(self) -> tuple[ToolCall, ...]:
        calls: list[dict[str, Any]] = self.message.get("tool_calls") or []
        return tuple(
            ToolCall(
                id=call["id"],
                name=call["function"].get("name") or "",
                arguments=call["function"].get("arguments") or "",
            )
            for call in calls
        )


class ModelFailure(Exception):
    """No model of those offered will answer, and waiting will not help."""


class ContextOverflow(Exception):
    """The messages do not fit the model."""


class OutOfBudget(Exception):
    """The call does not fit under a cap. Its text names the cap and the flag that raises it."""


class Stopped(Exception):
    """The run was told to stop."""
