"""One reader for each format. The first that recognises a record reads the rest of its list."""

from .atif import Atif
from .chat import Chat
from .claude import ClaudeCode
from .codex_exec import CodexExec
from .codex_rollout import CodexRollout
from .goose import Goose
from .openhands import OpenHands, OpenHandsSdk
from .reader import Reader

READERS: tuple[type[Reader], ...] = (
    ClaudeCode,
    CodexRollout,
    CodexExec,
    Atif,
    OpenHandsSdk,
    OpenHands,
    Goose,
    Chat,
)
