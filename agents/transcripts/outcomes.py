"""How a call ended, and the wrappings in which hosts write that into a result's text.

A wrapping is matched only at the place where its host puts it, and never inside what the command printed.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from .values import as_int, as_object, as_text, decoded, first_text

CODE = r"(-?\d{1,10})"


@dataclass(frozen=True, slots=True)
class Outcome:
    output: str
    exit_code: int | None = None
    failed: bool | None = None
    finished: bool = True
    session: str | None = None
    """The name by which a command that is still running can be polled."""
    refused: bool = False


def exited(output: str, code: int | None, failed: bool | None = None) -> Outcome:
    """Hosts write -1 for a command that timed out, is still running or never ran."""
    if code == -1:
        return Outcome(output, failed=failed, finished=False, session="")
    return Outcome(output, code, failed)


REFUSED = re.compile(
    r"<tool_use_error>|The user (?:doesn't want|has declined|rejected)"
    r"|Permission (?:to|for) |Claude requested permissions|This (?:Bash )?command (?:requires|contains)"
    r"|\w+:\w+ hook (?:blocking )?error"
)
CUT_SHORT = re.compile(
    r"\[Request interrupted|Interrupted by user"
    r"|(?:Error: )?Command (?:timed out|was aborted)|The last command <command>"
)
BACKGROUND = re.compile(
    r"Command (?:running in|was manually backgrounded|did not complete)[^\n]{0,200}?ID: ([\w-]+)"
)
CLAUDE_FAILURE = re.compile(rf"(?:Error: )?Exit code {CODE}(?:\n|\Z)")


def marked(text: str, failed: bool | None) -> Outcome:
    """A result with no more than an error mark. Claude Code opens a failure with its exit code."""
    if failed and (found := CLAUDE_FAILURE.match(text)) and int(found[1]):
        output = text[found.end() :]
        return (
            Outcome(output, failed=True, finished=False)
            if _cut(output)
            else Outcome(output, int(found[1]), True)
        )
    if not failed and (found := BACKGROUND.match(text)):
        return Outcome(text, failed=failed, finished=False, session=found[1])
    finished = failed is False or not _cut(text)
    return Outcome(text, failed=failed, finished=finished, refused=not finished and bool(REFUSED.match(text)))


def _cut(text: str) -> bool:
    return bool(REFUSED.match(text) or CUT_SHORT.match(text))


CODEX_HEADER = re.compile(
    r"((?:(?:Chunk ID|Wall time|Exit code|Original token count|Total output lines):.*\n|Process .*\n){1,8})"
    r"Output:\n?"
)
CODEX_CODE = re.compile(rf"^(?:Process exited with code|Exit code:) {CODE}$", re.M)
CODEX_SESSION = re.compile(r"^Process running with session ID (\w+)$", re.M)


def codex_header(text: str) -> Outcome | None:
    if not (header := CODEX_HEADER.match(text)):
        return None
    output = text[header.end() :]
    if running := CODEX_SESSION.search(header[1]):
        return Outcome(output, finished=False, session=running[1])
    code = CODEX_CODE.search(header[1])
    return _codex_exit(output, int(code[1]) if code else None)


def json_object(text: str) -> Outcome | None:
    result = as_object(decoded(text)) if text.startswith("{") else {}
    fields = as_object(result.get("metadata")) | result
    codes = (as_int(fields.get(key)) for key in ("returncode", "exit_code", "exitCode", "return_code"))
    code = next((code for code in codes if code is not None), None)
    streams = [key for key in ("output", "output_head", "output_tail", "stdout", "stderr") if key in result]
    if code is None or not streams:
        return None
    output = "\n".join(filter(None, (as_text(result[key]) for key in streams)))
    return _codex_exit(output or first_text(result, "exception_info"), code)


def _codex_exit(output: str, code: int | None) -> Outcome:
    timed_out = code == 124 and output.startswith("command timed out")
    return Outcome(output, finished=False) if timed_out else exited(output, code)


TAGS = re.compile(rf"\s*(?:<exception>.*?</exception>\s*)?<returncode>{CODE}</returncode>\s*", re.S)
OUTPUT_TAGS = re.compile(r"\A<warning>.*?</warning>\s*|^</?output(?:_head|_tail)?>\n?", re.S | re.M)


def _tags(text: str) -> Outcome | None:
    if not (found := TAGS.match(text)):
        return None
    output = OUTPUT_TAGS.sub("", text[found.end() :].removesuffix("</output>"))
    return exited(output, int(found[1]))


def _trailer(pattern: str) -> Callable[[str], Outcome | None]:
    ending = re.compile(rf"(?:\A|\n){pattern}\s*\Z")

    def unwrap(text: str) -> Outcome | None:
        found = ending.search(text, max(len(text) - 400, 0))
        return exited(text[: found.start()].rstrip("\n"), int(found[1])) if found else None

    return unwrap


WRAPPINGS: dict[str, Callable[[str], Outcome | None]] = {
    "exit_code=": _trailer(rf"\(exit_code={CODE}\)"),
    "with exit code": _trailer(rf"\[(?:The command completed|Command finished) with exit code {CODE}\.?\]"),
    "<returncode>": _tags,
    "Output:": codex_header,
    'code"': json_object,
}
"""Each under words that a command would have to hold in order to print it."""
