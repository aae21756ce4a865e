"""Claude Code and Codex as models: the user's own signed-in program thinks, and calls our tools over MCP."""

from ..records import Model
from .claude import ClaudeCode
from .cli import Cli
from .codex import Codex

CLIS: dict[str, type[Cli]] = {cli.name: cli for cli in (ClaudeCode, Codex)}


def cli_of(model: Model) -> type[Cli] | None:
    """For `codex` and `codex/MODEL` alike. None for a model that LiteLLM serves."""
    return CLIS.get(model.name.partition("/")[0])
