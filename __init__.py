"""Run a tree of coding agents, with every report checked against receipts.

The names in `orchestrator.api.__all__` are the whole public API.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .orchestrator.api import *  # noqa: F403


def __getattr__(name: str) -> Any:
    """Python runs this file before `--help` and each hook too, and they should not wait for the engine."""
    if name == "__all__" or not name.startswith("_"):
        from .orchestrator import api

        if name in ("__all__", *api.__all__):
            return getattr(api, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
