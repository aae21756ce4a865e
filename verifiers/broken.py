"""Tell a command that broke before it tested anything from one that tested something and failed."""

import re

from ..sandboxes.receipts import Receipt

NOT_FOUND = re.compile(r"([^\s:]+): (?:command )?not found|([^\s:]+): Permission denied")
NO_SCRIPT = re.compile(
    r"can't open file '([^']+)'|(?:sh|bash): (?:\d+: )?(?:cannot open )?([^\s:]+): No such file"
    r"|Cannot find module '(/[^']+)'|file or directory not found: (\S+)|No module named ([\w.]+)"
)
ITS_OWN_MISTAKE = re.compile(
    r"^(?:\S*sh|eval)\b.*(?:syntax error|unexpected EOF)"
    r"|File \"<(?:string|stdin)>\", line \d+[^\n]*\n(?: {4}.*\n)*(?:Syntax|Indentation|Tab|Name)Error"
    r"|^\[(?:eval|stdin)\]:\d+\n(?:.*\n){1,5}(?:Syntax|Reference)Error"
    r"|^\S+: (?:error: )?(?:unrecognized|invalid|unknown) (?:option|argument)",
    re.MULTILINE,
)
MISSING_NAME = re.compile(
    r"No module named '([\w.]+)'|cannot import name '(\w+)'|module '[\w.]+' has no attribute '(\w+)'"
    r"|Cannot find module '([^']+)'"
)


def why_it_broke(run: Receipt) -> str | None:
    """Only what the command itself names counts, so the code under test cannot feign a breakage."""
    if run.tests and run.tests.ran:
        return None
    for pattern in (NOT_FOUND, NO_SCRIPT):
        for name in _names(pattern, run):
            if name.rpartition("/")[2] in run.command:
                return f"{name} is not there"
    if run.passed:
        return None
    if ITS_OWN_MISTAKE.search(run.output):
        return "it has a mistake of its own"
    if run.tests and not run.tests.broken and run.exit_code:
        return "it ran no test"
    return None


def missing_names(run: Receipt) -> list[str]:
    """Modules and functions that the command asked for and did not find."""
    names = (name.rpartition(".")[2] or name for name in _names(MISSING_NAME, run))
    return [name for name in names if name in run.command]


def _names(pattern: re.Pattern[str], run: Receipt) -> list[str]:
    return [next(filter(None, groups)) for groups in pattern.findall(run.output)]
