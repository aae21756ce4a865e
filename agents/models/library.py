"""Import LiteLLM quietly and offline. It reads variables as it loads, so no module imports it itself."""

import importlib
import logging
import os
import threading
import warnings
from functools import cache
from typing import Any

# Without these it fetches price tables and tokenizers, and loads the working folder's .env.
OFFLINE = {
    "LITELLM_OFFLINE_MODE": "true",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_MODE": "PRODUCTION",
}
# Or after each call a thread of its own copies the whole history, for a log that nothing reads.
NO_COPIES = {"MAX_BASE64_LENGTH_FOR_LOGGING": "0"}

_importing = threading.Lock()


def litellm() -> Any:
    with _importing:
        return _import()


@cache
def _import() -> Any:
    os.environ.update(OFFLINE | NO_COPIES)
    for name in ("LiteLLM", "LiteLLM Router", "LiteLLM Proxy"):
        logging.getLogger(name).disabled = True
    module: Any = importlib.import_module("litellm")
    module.suppress_debug_info = True
    module.telemetry = False
    module.disable_hf_tokenizer_download = True
    module.drop_params = True
    # Its types make pydantic warn on the first call to each provider.
    warnings.filterwarnings("ignore", category=UserWarning, module=r"pydantic\.")
    return module
