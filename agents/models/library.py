"""Import LiteLLM once, late, quietly and offline. It takes seconds, so no module imports it directly."""

import importlib
import logging
import os
import threading
import warnings
from contextlib import suppress
from contextvars import copy_context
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

_importing = threading.Lock()


def litellm() -> Any:
    with _importing:
        return _import()


def completion(**arguments: Any) -> Any:
    """After a call LiteLLM copies the history for its loggers, on a thread that holds up the next step."""
    call, context = litellm().completion, copy_context()
    # Its own inner calls are spared that. The switch is private, so a release without it is only slower.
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
    # Its types make pydantic warn on the first call to each provider.
    warnings.filterwarnings("ignore", category=UserWarning, module=r"pydantic\.")
    return module
