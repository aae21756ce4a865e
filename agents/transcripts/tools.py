"""What a tool call is, from the names that agents give their tools and arguments."""

import re
import shlex
from dataclasses import dataclass

from ..quoting import clip
from .records import Action
from .values import Json, as_id, as_list, as_object, as_text, decoded, first_text, objects

LONGEST_INPUT = 64_000


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


SHELLS = _names(
    "bash sh shell terminal powershell run exec execute bashcommand shellcommand execcommand executebash "
    "executecommand executeshell runcommand runshell runbash runshellcommand runterminalcmd runinterminal "
    "runterminalcommand localshell containerexec commandexecution"
)
READERS = _names(
    "read readfile readfiles readmanyfiles readimage view viewfile viewimage open openfile cat grep glob ls "
    "tree listdir listfiles listdirectory search searchfiles searchfilecontent grepfiles grepsearch findfile "
    "searchdir searchfile codebasesearch notebookread analyze"
)
WRITERS = _names(
    "write writefile writetofile create createfile edit editfile multiedit notebookedit replace strreplace "
    "replaceinfile searchreplace insert applypatch applydiff patch deletefile"
)
EDITORS = _names("strreplaceeditor strreplacebasededittool texteditor fileeditor editor")
DELEGATORS = _names("task agent subagent delegate spawnagent")
REPORTERS = _names("finish attemptcompletion subagenthandback finalanswer finaloutput report")
SUBMITTERS = _names("submit marktaskcomplete taskcomplete taskdone done")
POLLERS = _names("writestdin bashoutput taskoutput")

COMMAND_KEYS = ("command", "cmd", "keystrokes", "commands", "script")
PATH_KEYS = ("file_path", "path", "filePath", "filename", "file", "target_file", "notebook_path")
CONTENT_KEYS = ("content", "file_text", "new_string", "new_str", "newString", "new_source", "after", "text")
REPORT_KEYS = ("message", "summary", "final_thought", "result", "answer")

SUBMIT = re.compile(
    r"\b(?:echo|printf)\s[^\n;&|]{0,80}?(?:COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT|MINI_SWE_AGENT_FINAL_OUTPUT)"
    r"|\Asubmit\s*\Z"
)
SHELL_PROGRAM = re.compile(r"(?:\S*/)?(?:ba|z|da)?sh")
PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$", re.M)
CONTROL_KEY = re.compile(r"C-\w|[\x00-\x20]*")


@dataclass(frozen=True, slots=True)
class Call:
    action: Action
    submits: bool = False
    """It ends the run, if no other call follows."""
    report: str | None = None
    """What a finishing tool was given to say."""
    polls: str | None = None
    """The session of the running command whose output it asks for."""
    task: str = ""
    """What a delegation asks."""


def understand(tool: str, given: object) -> Call:
    name = re.sub(r"[^a-z]", "", re.split(r"__|\.", tool)[-1].lower())
    arguments = as_object(decoded(given))
    raw = "" if arguments else as_text(given)
    if name in POLLERS or (name in SHELLS and _continues(arguments)):
        return _poll(tool, arguments)
    if name in SHELLS:
        return _command(tool, next((arguments[key] for key in COMMAND_KEYS if key in arguments), raw))
    if name in READERS or (name in EDITORS and arguments.get("command") == "view"):
        return Call(Action("read", tool, paths=_paths(arguments), finished=False))
    if name in WRITERS or name in EDITORS:
        return Call(_write(tool, arguments, raw or first_text(arguments, "input", "patch", "diff")))
    if name in DELEGATORS:
        task = first_text(arguments, "prompt", "message", "task", "instructions")
        return Call(Action("delegate", tool, finished=False), task=task)
    other = Action("other", tool, finished=False)
    if name in REPORTERS or name in SUBMITTERS:
        claims = [as_text(claim.get("text")) for claim in objects(arguments.get("claims"))]
        report = "\n".join(filter(None, [first_text(arguments, *REPORT_KEYS), *claims]))
        return Call(other, submits=name not in ("subagenthandback", "report"), report=report or None)
    return Call(other)


def shell_text(command: object) -> str:
    """A command line, without the `bash -lc` that a host put around it."""
    if isinstance(command, str):
        if not re.match(SHELL_PROGRAM.pattern + r" -l?c ", command) or len(command) > LONGEST_INPUT:
            return command
        try:
            words = shlex.split(command)
        except ValueError:
            return command
        return words[2] if len(words) == 3 else command
    words = [as_id(word) for word in as_list(command)]
    if len(words) == 3 and SHELL_PROGRAM.fullmatch(words[0]) and words[1] in ("-c", "-lc"):
        return words[2]
    return words[0] if len(words) == 1 else shlex.join(words)


def _command(tool: str, given: object) -> Call:
    command = shell_text(given).strip()
    if command.startswith(("apply_patch", "applypatch")) and PATCHED.search(command):
        return Call(_write(tool, {}, command))
    action = Action("command", tool, clip(command, LONGEST_INPUT), finished=False)
    return Call(action, submits=bool(SUBMIT.search(action.command)))


def _continues(arguments: Json) -> bool:
    return arguments.get("is_input") in (True, "true") or arguments.get("command") == ""


def _poll(tool: str, arguments: Json) -> Call:
    session = next((arguments[key] for key in ("session_id", "bash_id", "task_id") if key in arguments), "")
    typed = first_text(arguments, "chars", "command")
    if CONTROL_KEY.fullmatch(typed):
        return Call(Action("other", tool, finished=False), polls=as_id(session))
    action = Action("command", tool, clip(typed.strip(), LONGEST_INPUT), finished=False)
    return Call(action, polls=as_id(session))


def _paths(arguments: Json) -> tuple[str, ...]:
    named = [first_text(arguments, *PATH_KEYS), *map(as_text, as_list(arguments.get("paths")))]
    return tuple(filter(None, named))


def _write(tool: str, arguments: Json, patch: str) -> Action:
    paths = _paths(arguments) or tuple(path.strip() for path in PATCHED.findall(patch))
    parts = [first_text(edit, *CONTENT_KEYS) for edit in (arguments, *objects(arguments.get("edits")))]
    parts += [line[1:] for line in patch.splitlines() if line[:1] == "+" and line[:4] != "+++ "]
    content = clip("\n".join(filter(None, parts)), LONGEST_INPUT)
    return Action("write", tool, paths=paths, content=content, finished=False)
