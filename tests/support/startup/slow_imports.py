"""Importing this makes the slow imports, once, for a process that others are forked from."""

from countersign.agents.models.library import litellm
from countersign.orchestrator import api
from countersign.orchestrator.engine.agent import graph

__all__ = ["api", "graph"]

litellm()
