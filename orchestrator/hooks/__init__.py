"""The boundary as a hook in another agent. Until a report holds a claim, it imports little but `json`."""

from .claude_code import ClaudeCode
from .codex import Codex
from .goose import Goose
from .host import Host

HOSTS: dict[str, Host] = {host.name: host for host in (ClaudeCode(), Codex(), Goose())}
