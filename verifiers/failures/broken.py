"""Tell a command that broke before it tested anything from one that tested something and failed."""

import re

from ...sandboxes.receipts import Receipt
from ...sandboxes.syntax import Command, could_run_tests, invocation, read_shell

NOT_FOUND = re.compile(r"(?<![^\s:])([^\s:]++): (?:(?:command )?not found|Permission denied)")
NO_SCRIPT = re.compile(
    r"can't open file '([^']+)'|sh: (?:(?:line )?\d+: )?(?:cannot open |cd: )?([^\s:]+): No such file"
    r"|Cannot find module '(/[^']+)'|file or directory not found: (\S+)|No module named ([\w.]+)"
)
ITS_OWN_MISTAKE = re.compile(
    r"^(?:\S*sh|eval)\b.*(?:syntax error|unexpected EOF)"
    r"|File \"<(?:string|stdin)>\", line \d+[^\n]*\n(?: {4}.*\n)*(?:Syntax|Indentation|Tab|Name)Error"
    r"|^\[(?:eval|stdin)\]:\d+\n(?:.*\n){1,5}(?:Syntax|Reference)Error"
    r"|^\S+: (?:error: )?(?:unrecognized|invalid|unknown) (?:option|argument)"
    r"|^grep: (?:Unmatched|Invalid|Trailing)|^sed: -e expression|^[gm]?awk: .*syntax error",
    re.MULTILINE,
)
MISSING_NAME = re.compile(
    r"No module named '([\w.]+)'|cannot import name '(\w+)'|module '[\w.]+' has no attribute '(\w+)'"
    r"|Cannot find module '([^']+)'"
)
MISSING_FILE = re.compile(r"No such file or directory: '(?:[^']*/)?([^']+)'")


def why_it_broke(run: Receipt) -> str | None:
    """Only what the command itself names counts, so the code under test cannot feign a breakage."""
    if run.tests and run.tests.ran:
        return None
    for pattern in (NOT_FOUND, NO_SCRIPT):
        for name in _captured(pattern, run):
            if name.rpartition("/")[2] in run.command:
                return f"{name} is not there"
    if run.passed:
        return None
    if ITS_OWN_MISTAKE.search(run.output):
        return "it has a mistake of its own"
    if run.tests and not run.tests.broken:
        return "it ran no test"
    return None


def why_it_is_unfair(run: Receipt, known: str) -> str | None:
    """For a command of the auditor's, which may need only what the `known` words name."""
    if broke := why_it_broke(run):
        is_a_file = broke.endswith("is not there") and re.search("[./]", broke)
        return None if is_a_file and names(known, broke.split()[0].rpartition("/")[2]) else broke
    invented = [name for name in _missing_names(run) if not names(known, name)]
    return f"it needs {invented[0]}, which the task does not name" if invented else None


def names(text: str, name: str) -> bool:
    return bool(re.search(rf"\b{re.escape(name)}\b", text, re.IGNORECASE))


def failed_outright(run: Receipt) -> bool:
    """More than doubt: `probe || true` is flagged where the probe fails, and yet it can never fail."""
    return run.exit_code != 0 or (bool(run.tests and run.tests.failed) and not shows_a_red_test(run))


def shows_a_red_test(run: Receipt) -> bool:
    """It asked whether a test fails, as in `! pytest`, and one did."""
    if run.exit_code != 0 or not (run.tests and run.tests.failed):
        return False
    return any(could_run_tests(one.text) and _is_asked_about(one) for one in read_shell(run.command))


def _is_asked_about(command: Command) -> bool:
    """The script turns on its exit status, or searches its output for a failure."""
    pipeline = command.pipeline
    following = pipeline.next.text if pipeline.next else ""
    last = pipeline.commands[-1].text
    return (
        pipeline.is_condition
        or ("$?" in following and invocation(following).program in ("test", "[", "[["))
        or (invocation(last).program == "grep" and "fail" in last.lower())
        or bool(pipeline.parent and _is_asked_about(pipeline.parent))
    )


def _missing_names(run: Receipt) -> list[str]:
    """Modules, functions and files that the command asked for and did not find."""
    modules = (name.rpartition(".")[2] or name for name in _captured(MISSING_NAME, run))
    return [name for name in (*modules, *_captured(MISSING_FILE, run)) if name in run.command]


def _captured(pattern: re.Pattern[str], run: Receipt) -> list[str]:
    return [next(filter(None, found.groups())) for found in pattern.finditer(run.output)]
