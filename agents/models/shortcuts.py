"""Work that LiteLLM can be spared only from inside. A release without one of these names is only slower."""

import importlib
from contextlib import suppress
from contextvars import Context, ContextVar, copy_context
from typing import Any

_SPARES_THE_SDK = "EXPERIMENTAL_OPENAI_BASE_LLM_HTTP_HANDLER"

_without_sdk = ContextVar("without_sdk", default=False)


def install(litellm: Any) -> None:
    for shortcut in (_let_each_call_choose_its_client, _load_the_tokenizer_on_demand):
        with suppress(AttributeError):
            shortcut(litellm.main)


def context_for_a_call(without_sdk: bool) -> Context:
    context = copy_context()
    context.run(_without_sdk.set, without_sdk)
    # After a call LiteLLM copies the history for its loggers, on a thread that holds up the next step.
    # Its own inner calls are spared that.
    with suppress(ImportError, AttributeError):
        context.run(importlib.import_module("litellm._internal_context").is_internal_call.set, True)
    return context


def _let_each_call_choose_its_client(main: Any) -> None:
    """LiteLLM takes the choice from a variable, but one set for the whole process breaks other providers."""
    read = main.get_secret_bool

    def read_for_this_call(name: str, *more: Any, **named: Any) -> Any:
        value = read(name, *more, **named)
        return True if value is None and name == _SPARES_THE_SDK and _without_sdk.get() else value

    main.get_secret_bool = read_for_this_call


def _load_the_tokenizer_on_demand(main: Any) -> None:
    """The first call would wait for it, though few providers ever use it."""
    load = main.__getattr__

    class OnDemand:
        def __getattr__(self, name: str) -> Any:
            return getattr(load("encoding"), name)

    main.encoding = OnDemand()
