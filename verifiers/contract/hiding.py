"""Keep the contract's checks from the agents. Tracebacks, `set -x` and bash's errors quote them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from itertools import groupby, pairwise
from shlex import split

from ..claims.quotes import letters

LEFT_OUT = "[the check's own text is left out]"
TRACED = re.compile(r"\++ ")
TAKES_A_PROGRAM = re.compile(r"-[a-zA-Z]*[cep]|--eval")
ONLY_A_MESSAGE = re.compile(r"""\s*(["'])(?:(?!\1).)*\1[\s,)]*""")
STATEMENT = re.compile(r"""(?:"[^"]*"|'[^']*'|[^;&|])+""")
SHORTEST_STATEMENT = 6
"""In letters and digits. A shorter one, or a single word, turns up in any text."""


def without_checks(text: str, checks: Iterable[str]) -> str:
    """A line goes if it holds a whole statement of a check. What a statement prints is only a part of it."""
    statements = {statement for check in checks for statement in _statements(check)}

    def quotes_one(line: str) -> bool:
        said = letters(line)
        return bool(statements and TRACED.match(line)) or any(statement in said for statement in statements)

    groups = groupby(text.splitlines(), quotes_one)
    return "\n".join(LEFT_OUT if is_hidden else "\n".join(lines) for is_hidden, lines in groups)


def copies_a_check(text: str, checks: Iterable[str]) -> bool:
    said = letters(text)
    return any(len(each) >= SHORTEST_STATEMENT and each in said for each in map(letters, checks))


@lru_cache(maxsize=4096)
def _statements(check: str) -> frozenset[str]:
    programs = [check]
    for shell in (check, *check.splitlines()):
        with suppress(ValueError):  # A heredoc need not be shell.
            programs += (word for option, word in pairwise(split(shell)) if TAKES_A_PROGRAM.fullmatch(option))
    lines = (
        line for program in programs for line in program.splitlines() if not ONLY_A_MESSAGE.fullmatch(line)
    )
    parts = (part for line in lines for part in (line, *STATEMENT.findall(line)))
    whole = (letters(part) for part in parts if len(re.findall(r"\w+", part)) > 1)
    return frozenset(part for part in whole if len(part) >= SHORTEST_STATEMENT)
