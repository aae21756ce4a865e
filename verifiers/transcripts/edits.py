"""The edits in a transcript, numbered. A check counts only if it came after the last one.

Docs, logs, a program's saved output, temporary files and the agent's own scratch files are no part of the
work, so writing them is no edit.
"""

import re
from collections import deque
from collections.abc import Iterable, Sequence
from posixpath import basename, normpath

from ...agents.transcripts.records import Action
from ...sandboxes.syntax import Command, Edit, could_run_tests, edits_by, invocation, tools_of
from ..exam.files.snapshot import folders_above
from .commands import operands_of, saves_output
from .paths import (
    A_CHECK,
    BUILD_TEXT,
    NOT_CODE,
    NOT_THE_PROJECTS,
    SCRATCH,
    SOURCE,
    is_temporary,
    name_of,
    same_file,
)

STASHES_KEPT = 400
MAKES_A_FOLDER = frozenset("clone init new startapp startproject".split())
WRITES_A_WHOLE_FILE = re.compile(r"(?i)write|create|text_editor|file_editor|str_replace_(?:based_)?edit")


class Edits:
    def __init__(self, project: str | None) -> None:
        self.count = 0
        self.contents: dict[str, str] = {}
        """All that the agent wrote to each file. Empty where the start of that is not known."""
        self.written: set[str] = set()
        """The files that it surely wrote, and did not remove."""
        self.mentioned: set[str] = set()
        """The names of the files that tools read or wrote."""
        self.has_run_tests = False
        """Until it has, a `.txt` file may be the answer that the task asks for."""
        self._project = project
        self._standing: dict[str, int] = {}
        """The number of the latest edit of each file that is part of the work, oldest first."""
        self._old_files: set[str] = set()
        """The names of files that were there before the agent wrote to them. None of those is scratch."""
        self._source_folders: set[str] = set()
        """The folders above those of them that are source."""
        self._own_files: set[str] = set()
        self._own_folders: set[str] = set()
        self._open_stashes: list[int] = []
        self._popped_stashes: deque[range] = deque(maxlen=STASHES_KEPT)

    @property
    def last(self) -> int:
        """The edit of a file that was tidied away again no longer counts."""
        return next(reversed(self._standing.values()), 0)

    def was_stashed_at(self, count: int) -> bool:
        return any(count in stashed for stashed in self._popped_stashes)

    def note_old_files(self, paths: Iterable[str]) -> None:
        for path in (path.replace("\\", "/") for path in paths if name_of(path) not in self._own_files):
            self._old_files.add(name_of(path))
            if SOURCE.search(path) and self._is_work(path) and not NOT_THE_PROJECTS.search(path):
                self._source_folders.update(folders_above(path))

    def follow_write(self, action: Action) -> None:
        if action.tool in ("Edit", "MultiEdit"):
            self.note_old_files(action.paths)
        for path in [path.replace("\\", "/") for path in action.paths] or [""]:
            is_new = path not in self.contents and basename(path) not in self.mentioned
            is_whole = WRITES_A_WHOLE_FILE.search(action.tool) and (is_new or action.tool.lower() == "write")
            earlier = self.contents.get(path)
            content = action.content if is_whole else earlier and f"{earlier}\n{action.content}"
            self._edit(Edit(path, content or None))
            self.written.add(path)

    def follow_command(self, command: Command, went_well: bool) -> None:
        call = invocation(command.text)
        operands = operands_of(call)
        if call.program == "git" and operands[:1] == ["stash"]:
            self._stash(next(iter(operands[1:]), "push"))
        if call.program in ("mkdir", "cp") or not MAKES_A_FOLDER.isdisjoint(operands[:2]):
            made = operands if call.program == "mkdir" else operands[-1:]
            self._own_folders.update(normpath(path) for path in made if not self._holds_source(path))
        if call.program == "rm":
            self._remove(operands)
        if call.program == "git" and operands[:1] == ["rm"] and "--cached" not in call.arguments:
            self._remove(operands[1:])
        if could_run_tests(command.text) and not tools_of(command.text):
            self._set_aside(filter(A_CHECK.search, map(basename, (call.program, *call.arguments[:2]))))
        for edit in edits_by(command):
            if call.program in ("sed", "perl") and edit.path not in command.targets:
                self.note_old_files([edit.path])
            replaces_code = name_of(edit.path) in self._old_files and SOURCE.search(edit.path)
            if replaces_code or not saves_output(edit, command):
                self._edit(edit)
                self.written.update([edit.path] * went_well)

    def _edit(self, edit: Edit) -> None:
        self.contents[edit.path] = edit.content or ""
        self._own_files.add(name_of(edit.path))
        if self._is_work(edit.path):
            self._number(edit.path)

    def _number(self, path: str) -> None:
        self.count += 1
        self._standing.pop(path, None)
        self._standing[path] = self.count

    def _is_work(self, path: str) -> bool:
        is_the_answer = path.endswith(".txt") and not self.has_run_tests
        is_scratch = SCRATCH.search(path) and name_of(path) not in self._old_files
        is_code = BUILD_TEXT.search(path) or not (NOT_CODE.search(path) or is_scratch)
        return bool(is_the_answer or is_code) and not is_temporary(path, self._project)

    def _stash(self, verb: str) -> None:
        """A stash is an edit. Once it is popped it is none, and what ran in between was not the work."""
        if verb in ("pop", "apply") and self._open_stashes:
            start = self._open_stashes.pop()
            self._standing.pop(f"stash {start}", None)
            self.count += 1
            self._popped_stashes.append(range(start, self.count))
        elif verb in ("pop", "apply"):
            self._number("")
        elif verb not in ("list", "show", "drop", "clear"):
            self._number(f"stash {self.count + 1}")
            self._open_stashes.append(self.count)

    def _remove(self, paths: Sequence[str]) -> None:
        self._set_aside(map(basename, paths))
        for path in paths:
            self.written -= {each for each in self.written if same_file(each, path)}
            is_source = name_of(path) in self._old_files and SOURCE.search(path)
            if (is_source or self._holds_source(path.removesuffix("/*"))) and self._is_work(path):
                self._number(path)

    def _holds_source(self, path: str) -> bool:
        """It is a folder that the agent did not make, in which it has opened or edited source."""
        folder = normpath(path)
        is_own = any(same_file(folder, each) for each in self._own_folders) or SCRATCH.search(f"{folder}.d")
        return not is_own and any(f"/{each}".endswith(f"/{folder}") for each in self._source_folders)

    def _set_aside(self, names: Iterable[str]) -> None:
        """A file of its own that is gone again, or is run as a check by itself, is no part of the work."""
        gone = set(names) - self._old_files
        for path in [path for path in self._standing if basename(path) in gone]:
            del self._standing[path]
