"""Beliefs about a repository that outlive their run, and the evidence that they need first. Pure."""

from .likeness import same_lesson
from .records import Episode, Lesson, Ruling
from .weighing import weigh

__all__ = ["Episode", "Lesson", "Ruling", "same_lesson", "weigh"]
