"""Audit the transcripts of other agents."""

from .whole import whole_boundary, workers_of

__all__ = ["whole_boundary", "workers_of"]
