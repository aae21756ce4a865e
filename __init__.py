"""Run a tree of coding agents, with every report checked against receipts.

These names are the whole public API.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .orchestrator.api import (
        AgentResult,
        AttemptResult,
        ChecklistItem,
        ClaimResult,
        Model,
        Plan,
        PlanUnfinished,
        Refusal,
        Result,
        Service,
        Settings,
        Stall,
        TurnResult,
        answer,
        check,
        plan,
        resume,
        run,
    )

__all__ = [
    "AgentResult",
    "AttemptResult",
    "ChecklistItem",
    "ClaimResult",
    "Model",
    "Plan",
    "PlanUnfinished",
    "Refusal",
    "Result",
    "Service",
    "Settings",
    "Stall",
    "TurnResult",
    "answer",
    "check",
    "plan",
    "resume",
    "run",
]


def __getattr__(name: str) -> Any:
    """Python runs this file before `--help` and each hook too, and they should not wait for the engine."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .orchestrator import api

    return getattr(api, name)
