"""What a settings file may not do alone, since it may have come with a stranger's repository."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ...agents.models.budget import DEFAULT_COST
from ...agents.models.records import Model
from ...agents.models.subscriptions import cli_of
from .settings import Settings

HARMLESS = frozenset(
    {"models", "child_models", "auditors", "fallbacks", "effort", "audit_effort"}
    | {"kind", "checks", "final_checks", "exam", "may_edit", "known_failing"}
    | {"image", "setup", "services"}
    | {"command_timeout", "exam_timeout", "on_unverified", "corrections", "audit_steps", "attempts"}
    | {"max_tokens", "max_cost", "max_time", "max_steps", "max_depth", "max_agents", "parallel"}
)
"""Any other setting needs trust, so that one added later is safe until someone has thought about it."""

DEAREST_TOKEN = 100 / 1e6
"""US dollars. A cap in tokens alone replaces the default one in dollars, whatever the model costs."""

RISKS = {
    "env": "hands your variables to the repository's code",
    "notify": "sends news of the run to a host of its choice",
    "sandbox": "runs commands outside a container of this machine",
    "cluster": "sends your code to a host of its choice",
    "network": "opens the sandbox to the network",
    "memory_mb": "raises the sandbox's memory limit",
    "hidden_files": "reads a folder of this machine",
    "include_uncommitted": "shows models the files that you have not committed",
    "allow_same_maker": "lets a maker audit itself",
    "no_contract": "turns off the check of each requirement",
    "no_experiments": "turns off the search for untested changes",
}

FIXED_ROUTES = frozenset(
    {
        "anthropic",
        "azure",
        "azure_ai",
        "bedrock",
        "cerebras",
        "cohere",
        "cohere_chat",
        "dashscope",
        "deepinfra",
    }
    | {"deepseek", "fireworks_ai", "gemini", "groq", "hosted_vllm", "litellm_proxy", "lm_studio", "minimax"}
    | {"mistral", "moonshot", "ollama", "ollama_chat", "openai", "openrouter", "together_ai", "vertex_ai"}
    | {"xai", "zai"}
)
"""LiteLLM routes whose host no model name can choose. Others take a URL, read files or load code."""

PLAIN_NAME = re.compile(r"(?!.*(\.\.|arn:|os\.environ))\w[\w.:@-]*(/\w[\w.:@-]*)*", re.ASCII)
LOCAL_SERVER = re.compile(r"https?://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(/v1)?/?")


def risks_of_settings(fields: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Each field that needs trust, and what it does."""
    for field, value in fields.items():
        default = Settings.model_fields[field].default
        if field in HARMLESS or value == default or (field == "memory_mb" and value < default):
            continue
        yield field, RISKS.get(field, "is not for a repository to choose")


def risks_of_caps(in_file: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """A file may lower the default cap."""
    cost, tokens = in_file.get("max_cost"), in_file.get("max_tokens")
    if cost and cost > DEFAULT_COST:
        yield "max_cost", f"is above the default cap of ${DEFAULT_COST}"
    if tokens and not cost and tokens * DEAREST_TOKEN > DEFAULT_COST:
        yield "max_tokens", f"with no `max_cost` can cost more than the default cap of ${DEFAULT_COST}"


def risks_of_model(model: Model, named_by_flag: bool, flags: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """The same for a model in the file, leaving out the details that `flags` replace."""
    route, routed, _ = model.name.partition("/")
    is_plain = PLAIN_NAME.fullmatch(model.name) and (route in FIXED_ROUTES or not routed)
    is_local = bool(LOCAL_SERVER.fullmatch(flags.get("endpoint") or model.endpoint or ""))
    if cli_of(model) and not named_by_flag:
        yield "name", "starts a program of yours outside the sandbox"
    elif not is_plain and not named_by_flag:
        yield "name", "can choose the host that gets your key"
    # A key that a flag names must not go to a server that only the file names, even a local one.
    if model.endpoint and "endpoint" not in flags and (not is_local or "key_env" in flags):
        yield "endpoint", "sends your code to a host of its choice"
    if model.key_env and "key_env" not in flags:
        yield "key_env", "sends one of your variables to a server"
    if model.makers and "makers" not in flags:
        yield "makers", "can pass one maker off as two"
    if model.input_price is not None and "input_price" not in flags and not is_local:
        yield "price", "can hide spending from --max-cost"
