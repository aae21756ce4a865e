"""An agent's actions as second-hand receipts. With no tree to hash, a tree is named by the edits so far."""

import re
from collections import Counter, deque
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from posixpath import basename

from ...agents.transcripts.records import Action, Closing, Thread, Transcript
from ...sandboxes.receipts import Receipt
from ...sandboxes.runners import (
    Command,
    Edit,
    commands_in,
    could_run_tests,
    edits_by,
    invocation,
    is_inert,
    is_test_runner,
    only_reads,
    retell,
)

RECEIPTS_KEPT = 400
DEEPEST_SUB_AGENT = 50
STASHED = "stashed"
NO_TIME = datetime.fromtimestamp(0, UTC)

NOT_CODE = re.compile(
    r"(?i)(?<!requirements)(?<!cmakelists)\.(?:md|mdx|rst|txt|adoc|log|out|patch|diff|bak|orig|png|svg)$"
    r"|(?:^|/)(?:changelog|changes|readme|license|authors|\.gitignore|\.(?:claude|codex|git)/.*)$"
    r"|(?:^|/)(?:repro|verify|debug|demo|scratch|tmp|temp|final)(?:duce|duction)?(?:[_\d-][\w-]*)?\.\w+$"
)
A_CHECK = re.compile(r"(?i)(?:test|check|valid).*\.(?:py|sh|js)$")
TEMPORARY = re.compile(r"(?:/private|/var)?/tmp/|/var/folders/")
WRITES_A_WHOLE_FILE = re.compile(r"(?i)write|create|text_editor|file_editor|str_replace_(?:based_)?edit")
MAY_RUN_CHECKS = re.compile(
    r"(?i)test|run|exec|shell|terminal|python|notebook|repl|browse|playwright|puppeteer|chrome|computer"
    r"|diagnos|lint|build|check|output|stdin"
)


@dataclass(frozen=True)
class Unseen:
    """Work of which the transcript shows no commands."""

    what: str
    number: int
    """Its place among the actions, as in a receipt's id."""
    edits: int
    """How many came before it. It cannot have checked a later one."""


class History:
    """Grows by one action at a time, so that each closing can be judged by what came before it."""

    def __init__(self, transcript: Transcript, thread: Thread) -> None:
        self.files: dict[str, str] = {}
        """All that the agent wrote to each file. Empty where the start of that is not known."""
        self._unseen: Unseen | None = None
        self.may_have_changed_files = False
        self.mentioned: set[str] = set()
        """The names of the files that tools read or wrote."""
        self._threads = {each.id: each for each in transcript.threads}
        self._folder, self._thread = transcript.folder, thread
        self._receipts: deque[tuple[Receipt, int]] = deque(maxlen=RECEIPTS_KEPT)
        self._edited: dict[str, int] = {}
        self._edits = self._number = self._stashes = 0
        self._has_run_tests = False
        self._taken: Counter[str] = Counter()
        self._calls: Counter[str] = Counter()

    @property
    def tree(self) -> str:
        return f"t{self._last_edit}"

    @property
    def receipts(self) -> tuple[Receipt, ...]:
        """The edit of a file that was tidied away again leaves the runs before it standing."""
        last, tree = self._last_edit, self.tree

        def standing(run: Receipt) -> Receipt:
            before = tree if run.tree_before == run.tree_after else run.tree_before
            return run.model_copy(update={"tree_before": before, "tree_after": tree})

        return tuple(standing(run) if edits > last else run for run, edits in self._receipts)

    @property
    def unseen(self) -> Unseen | None:
        """Where a check of the final files may have run."""
        return self._unseen if self._unseen and self._unseen.edits >= self._last_edit else None

    @property
    def _last_edit(self) -> int:
        return next(reversed(self._edited.values()), 0)

    def advance_to(self, closing: Closing) -> None:
        self._take(self._thread, closing.after, depth=0)

    def _take(self, thread: Thread, until: int, depth: int) -> None:
        start, self._taken[thread.id] = self._taken[thread.id], max(until, self._taken[thread.id])
        for action in thread.actions[start:until]:
            self._number += 1
            if action.kind == "command" and not action.command:
                self._cannot_see("the text of a command is missing")
            elif action.kind == "command":
                self._run(action, thread)
            elif action.kind == "delegate":
                self._delegate(action, thread, depth)
            elif action.kind == "write" and action.finished and not action.failed:
                self._write(action)
            elif action.kind == "other" and MAY_RUN_CHECKS.search(action.tool):
                self._cannot_see(f"it used the tool {action.tool}")
            self.may_have_changed_files |= action.kind == "other" or thread.dropped > 0
            self.mentioned.update(map(basename, action.paths))

    def _delegate(self, action: Action, parent: Thread, depth: int) -> None:
        """A sub-agent that is called again goes on from its last closing."""
        children = [self._threads[action.child]] if action.child in self._threads else self._unclaimed(parent)
        if not children or depth >= DEEPEST_SUB_AGENT:
            self._cannot_see("a sub-agent's commands are not in the transcript")
            return
        for child in children:
            self._calls[child.id] += 1
            calls = self._calls[child.id]
            is_last = calls >= min(
                len(child.closings), sum(each.child == child.id for each in parent.actions)
            )
            self._take(child, len(child.actions) if is_last else child.closings[calls - 1].after, depth + 1)

    def _unclaimed(self, parent: Thread) -> list[Thread]:
        """The next sub-agent that no call names."""
        named = {action.child for action in parent.actions} | self._calls.keys()
        return [each for each in self._threads.values() if each.parent == parent.id and each.id not in named][
            :1
        ]

    def _cannot_see(self, what: str) -> None:
        self._unseen, self.may_have_changed_files = Unseen(what, self._number, self._edits), True

    def _write(self, action: Action) -> None:
        for path in action.paths or ("",):
            is_new = path not in self.files and basename(path) not in self.mentioned
            is_whole = WRITES_A_WHOLE_FILE.search(action.tool) and (is_new or action.tool.lower() == "write")
            earlier = self.files.get(path)
            content = action.content if is_whole else earlier and f"{earlier}\n{action.content}"
            self._edit(Edit(path, content or None))

    def _run(self, action: Action, thread: Thread) -> None:
        commands = commands_in(action.command)
        runs_tests = any(is_test_runner(command.text) for command in commands)
        self._has_run_tests |= runs_tests
        before, checked_at, is_stashed = f"t{self._edits}", None, False
        for command in commands:
            self._follow(command)
            if is_test_runner(command.text) if runs_tests else could_run_tests(command.text):
                checked_at, is_stashed = self._edits, self._stashes > 0
        edits = self._edits if checked_at is None else checked_at
        exit_code = _exit_code(action)
        receipt = Receipt(
            **dict(retell(commands, exit_code, action.output)),
            id=f"r{self._number}",
            agent=thread.id,
            purpose="work",
            command=action.command,
            ending="exited" if action.finished else "interrupted",
            exit_code=exit_code,
            output=action.output,
            tree_before=before,
            tree_after=STASHED if is_stashed else f"t{edits}",
            started_at=NO_TIME,
            seconds=0,
        )
        self._receipts.append((receipt, -1 if is_stashed else edits))

    def _follow(self, command: Command) -> None:
        call = invocation(command.text)
        if call.program == "git" and call.arguments[:1] == ("stash",):
            verb = next(iter(call.arguments[1:]), "push")
            change = -1 if verb in ("pop", "apply") else 0 if verb in ("list", "show", "drop", "clear") else 1
            self._stashes = max(0, self._stashes + change)
        if call.program == "rm":
            self._set_aside(map(basename, call.arguments))
        if could_run_tests(command.text) and not is_test_runner(command.text):
            self._set_aside(filter(A_CHECK.search, map(basename, (call.program, *call.arguments[:2]))))
        is_output = could_run_tests(command.text) or call.program == "git"
        for edit in edits_by(command):
            if not (is_output and edit.path in command.targets):
                self._edit(edit)
        only_looks = is_inert(command.text) or is_test_runner(command.text) or _only_reads(command)
        self.may_have_changed_files |= command.writes_to_file or not only_looks

    def _edit(self, edit: Edit) -> None:
        path = edit.path
        self.may_have_changed_files = True
        self.files[path] = edit.content or ""
        is_the_answer = path.endswith(".txt") and not self._has_run_tests
        if (is_the_answer or not NOT_CODE.search(path)) and not self._is_temporary(path):
            self._edits += 1
            self._edited.pop(path, None)
            self._edited[path] = self._edits

    def _set_aside(self, names: Iterable[str]) -> None:
        """A file that is gone again, or is run as a check by itself, is no part of the work."""
        gone = set(names)
        for path in [path for path in self._edited if basename(path) in gone]:
            del self._edited[path]

    def _is_temporary(self, path: str) -> bool:
        if not (place := TEMPORARY.match(path)):
            return False
        return (
            not path.startswith(f"{self._folder.rstrip('/')}/")
            if self._folder
            else "/" not in path[place.end() :]
        )


def history_before(transcript: Transcript, thread: Thread, closing: Closing) -> History:
    history = History(transcript, thread)
    history.advance_to(closing)
    return history


def _exit_code(action: Action) -> int | None:
    """Claude Code records no 0, and marks every other code as an error."""
    if not action.finished:
        return None
    if action.exit_code is not None:
        return action.exit_code
    return 1 if action.failed else 0 if action.failed is False and action.tool == "Bash" else None


def _only_reads(command: Command) -> bool:
    call = invocation(command.text)
    if call.program == "git":
        return not {"diff", "status", "log", "show", "grep", "blame", "ls-files"}.isdisjoint(call.arguments)
    return only_reads(command.text)
