"""Reads shell and source without running them."""

from .edits import Edit, edits_by
from .invocations import (
    Invocation,
    commands_in,
    folder_after,
    git_arguments,
    invocation,
    is_python,
)
from .kinds import could_run_tests, is_inert, is_test_runner, only_reads, shows_files, tools_of
from .outlines import CALLBACK, Definition, Outline, is_remark, meaning, names_in, outline
from .parsing import Language, Splice, field_of, language_of, parse, python_module, spliced, text_of, walk
from .programs import ALSO_WORDS, TOOLS, Tool
from .shell import Command, Pipeline, read_shell, simple_commands

__all__ = [
    "ALSO_WORDS",
    "CALLBACK",
    "TOOLS",
    "Command",
    "Definition",
    "Edit",
    "Invocation",
    "Language",
    "Outline",
    "Pipeline",
    "Splice",
    "Tool",
    "commands_in",
    "could_run_tests",
    "edits_by",
    "field_of",
    "folder_after",
    "git_arguments",
    "invocation",
    "is_inert",
    "is_python",
    "is_remark",
    "is_test_runner",
    "language_of",
    "meaning",
    "names_in",
    "only_reads",
    "outline",
    "parse",
    "python_module",
    "read_shell",
    "shows_files",
    "simple_commands",
    "spliced",
    "text_of",
    "tools_of",
    "walk",
]
