"""Import LiteLLM once, late, quietly and offline. It takes seconds, so no module imports it directly."""

import importlib
import logging
import os
import threading
import warnings
from contextlib import suppress
from contextvars import ContextVar, copy_context
from functools import cache
from typing import Any

from ...sandboxes.background import import_large

# Without these it fetches price tables and tokenizers, and loads the working folder's .env.
OFFLINE = {
    "LITELLM_OFFLINE_MODE": "true",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_MODE": "PRODUCTION",
}

_SPARES_THE_SDK = "EXPERIMENTAL_OPENAI_BASE_LLM_HTTP_HANDLER"

_importing = threading.Lock()
_without_sdk = ContextVar("without_sdk", default=False)


def litellm() -> Any:
    with _importing:
        return _import()


def completion(*, without_sdk: bool, **arguments: Any) -> Any:
    """With `without_sdk`, LiteLLM sends the request itself, which is quicker than through OpenAI's SDK."""
    call, context = litellm().completion, copy_context()
    context.run(_without_sdk.set, without_sdk)
    # After a call it copies the history for its loggers, on a thread that holds up the next step. Its own
    # inner calls are spared that. The switch is private, so a release without it is only slower.
    with suppress(ImportError, AttributeError):
        context.run(importlib.import_module("litellm._internal_context").is_internal_call.set, True)
    return context.run(call, **arguments)


@cache
def _import() -> Any:
    os.environ.update(OFFLINE)
    for name in ("LiteLLM", "LiteLLM Router", "LiteLLM Proxy"):
        logging.getLogger(name).disabled = True
    module = import_large("litellm")
    module.suppress_debug_info = True
    module.telemetry = False
    module.disable_hf_tokenizer_download = True
    module.drop_params = True
    with suppress(AttributeError):
        _let_each_call_choose_its_client(module.main)
    # Its types make pydantic warn on the first call to each provider.
    warnings.filterwarnings("ignore", category=UserWarning, module=r"pydantic\.")
    return module


def _let_each_call_choose_its_client(main: Any) -> None:
    """LiteLLM takes the choice from a variable, but one set for the whole process breaks other providers."""
    read = main.get_secret_bool

    def read_for_this_call(name: str, *more: Any, **named: Any) -> Any:
        value = read(name, *more, **named)
        return True if value is None and name == _SPARES_THE_SDK and _without_sdk.get() else value

    main.get_secret_bool = read_for_this_call
