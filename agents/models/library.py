"""Import LiteLLM once, late, quietly and offline. It takes seconds, so no module imports it directly."""

import logging
import os
import threading
import warnings
from functools import cache
from typing import Any

from ...sandboxes.background import import_large
from . import shortcuts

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


def completion(*, without_sdk: bool, **arguments: Any) -> Any:
    """With `without_sdk`, LiteLLM sends the request itself, which is quicker than through OpenAI's SDK."""
    call = litellm().completion
    return shortcuts.context_for_a_call(without_sdk).run(call, **arguments)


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
    shortcuts.install(module)
    # Its types make pydantic warn on the first call to each provider.
    warnings.filterwarnings("ignore", category=UserWarning, module=r"pydantic\.")
    return module
