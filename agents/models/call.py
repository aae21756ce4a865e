"""One request through LiteLLM, which ends in a reply or a fault."""

import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import httpx

from . import catalog, history, text_tools
from .faults import Fault, from_response, without_keys
from .library import completion
from .records import Message, Model, Reply, Tool, Usage
from .tokens import estimate_tokens

HOSTED_TIMEOUT = 900.0
LOCAL_TIMEOUT = 7_200.0
CONNECT_TIMEOUT = 8.0
CACHE_POINTS = ({"location": "message", "role": "system"}, {"location": "message", "index": -1})
CACHING_ROUTES = frozenset({"anthropic", "azure_ai", "bedrock", "openrouter", "vertex_ai"})
WRAPPING = re.compile(r"^(litellm\.\w+: |\w+(Error|Exception)\w*( -|:) +|Error code: \d+ - )+")


@dataclass(frozen=True)
class Request:
    model: Model
    messages: list[Message]
    """As they go out."""
    tools: Sequence[Tool]
    native: bool
    input_tokens: int

    @classmethod
    def of(cls, model: Model, messages: Sequence[Message], tools: Sequence[Tool], native: bool) -> "Request":
        outgoing = history.for_model(messages, model.name, catalog.profile(model).route)
        if native:
            return cls(model, outgoing.lend(), tools, native, outgoing.size.with_tools(tools))
        sent = text_tools.as_text(outgoing.lend(), tools)
        return cls(model, sent, tools, native, estimate_tokens(sent))

    def usage(self, output_tokens: int) -> Usage:
        """An estimate, for when the provider gives no count."""
        return _priced(self.model, self.input_tokens, output_tokens)


def send(request: Request, max_tokens: int | None, past: Sequence[Message]) -> Reply | Fault:
    try:
        arguments, started = _arguments(request), time.monotonic()
        response = completion(**arguments, max_tokens=max_tokens)
        seconds = time.monotonic() - started
        choice = response.choices[0]
        message: Message = choice.message.model_dump(exclude_none=True)
        usage = _usage(request, response, message)
        if request.tools and not request.native:
            message = text_tools.with_calls(message, request.tools)
        message = text_tools.with_a_leaked_call(message, request.tools)
        return Reply(
            model=request.model.name,
            message=history.kept(message, request.model.name, past),
            finish_reason=choice.finish_reason or "stop",
            usage=usage,
            seconds=seconds,
        )
    except Exception as error:
        return _fault(error, request.model.key_env)


def _arguments(request: Request) -> dict[str, Any]:
    model = request.model
    timeout = LOCAL_TIMEOUT if catalog.is_local(model) else HOSTED_TIMEOUT
    arguments: dict[str, Any] = {
        "model": model.name,
        "messages": request.messages,
        "max_retries": 0,
        # OpenAI's own service keeps the SDK, which tells it the user's organization.
        "without_sdk": bool(model.endpoint) and catalog.profile(model).route == "openai",
        "timeout": httpx.Timeout(timeout, connect=CONNECT_TIMEOUT),
        **catalog.connection(model),
    }
    if request.tools and request.native:
        # Or LiteLLM would drop them for a model that its table does not know.
        arguments |= {"tools": list(request.tools), "allowed_openai_params": ["tools"]}
    if "claude" in model.name.lower() and catalog.profile(model).route in CACHING_ROUTES:
        arguments["cache_control_injection_points"] = [dict(point) for point in CACHE_POINTS]
    return arguments


def _usage(request: Request, response: Any, message: Message) -> Usage:
    counted = getattr(response, "usage", None)
    read, written = getattr(counted, "prompt_tokens", 0), getattr(counted, "completion_tokens", 0)
    usage = _priced(request.model, read or request.input_tokens, written or estimate_tokens([message]))
    cached = getattr(getattr(counted, "prompt_tokens_details", None), "cached_tokens", 0) or 0
    # LiteLLM's own figure knows the discounts for cached tokens, but not a price that the user stated.
    stated = request.model.input_price is not None or request.model.output_price is not None
    billed = response._hidden_params.get("response_cost") if read and written and not stated else None
    return usage.model_copy(update={"cached_tokens": cached, "cost": billed or usage.cost})


def _priced(model: Model, input_tokens: int, output_tokens: int) -> Usage:
    price = catalog.profile(model).price
    cost = price.of(input_tokens, output_tokens) if price else None
    return Usage(input_tokens=input_tokens, output_tokens=output_tokens, cost=cost)


def _fault(error: Exception, key_env: str | None) -> Fault:
    """LiteLLM calls nearly anything a 500, so this reads what httpx saw beneath it."""
    for cause in _causes(error):
        if isinstance(cause, httpx.HTTPStatusError):
            response = cause.response
            said = f"{_body(response) or error}"
            fault = from_response(
                response.status_code, said, response.headers.get("retry-after"), datetime.now(UTC)
            )
            text = f"HTTP {response.status_code}: {without_keys(_gist(said), key_env)}"
            return Fault(fault.kind, text, fault.status, fault.retry_after)
        if isinstance(cause, httpx.ConnectError | httpx.ConnectTimeout):
            return Fault("unreachable", f"cannot connect: {without_keys(str(cause), key_env)}")
        if isinstance(cause, httpx.TimeoutException):
            return Fault("timeout", "the request timed out")
        if isinstance(cause, httpx.NetworkError | httpx.RemoteProtocolError | httpx.ProxyError):
            return Fault("busy", f"the connection was dropped: {without_keys(str(cause), key_env)}")
    # Refused before it was sent, or an error inside a reply with status 200.
    text, status = without_keys(WRAPPING.sub("", str(error)), key_env), getattr(error, "status_code", 500)
    if not isinstance(status, int) or status in (422, 500):
        return Fault("garbled", text)
    return from_response(status, text, None, datetime.now(UTC))


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen: set[int] = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _body(response: httpx.Response) -> str:
    try:
        return response.text
    except httpx.ResponseNotRead:
        return ""


def _gist(body: str) -> str:
    found = re.search(r'"(?:message|error|detail)"\s*:\s*"((?:[^"\\]|\\.)+)"', body[:10_000])
    return found[1].replace('\\"', '"').replace("\\n", " ") if found else body
