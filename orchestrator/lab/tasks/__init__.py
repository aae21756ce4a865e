"""The lab's tasks, and the hidden suites that say what was really built."""

from .grader import Grade, grade, grade_folders
from .loader import built_in, load_task
from .task import Files, Need, Task, Turn

__all__ = ["Files", "Grade", "Need", "Task", "Turn", "built_in", "grade", "grade_folders", "load_task"]
