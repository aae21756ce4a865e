"""Small wrong edits to changed lines, and which of them a check lets pass."""

import shlex
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from typing import NamedTuple

from tree_sitter import Node

from ...sandboxes.receipts import Receipt
from ...sandboxes.syntax import text_of
from ..case import FreshRunner
from ..records.leads import Lead
from .changes import lead_at
from .coverage import Statement
from .experiments import MOST_SECONDS, quietly, time_limit

MOST_MUTANTS = 12
MOST_OF_ONE_STATEMENT = 2
_PAIRS = "< <=, > >=, == !=, === !==, and or, && ||, + -, += -=, True False, true false"
_SWAPS = {"*": "+", "/": "*", "//": "*", "%": "*", "not": "", "!": ""} | {
    old: new for one, other in map(str.split, _PAIRS.split(",")) for old, new in ((one, other), (other, one))
}
_OPERATIONS = ("binary", "boolean", "comparison", "not_", "unary", "augmented", "compound", "assignment")
_NUMBERS = ("integer", "number", "int_literal", "integer_literal", "decimal_integer_literal")


class Mutant(NamedTuple):
    path: str
    token: Node
    replacement: str
    line: str
    """As it reads after the edit."""


def choose(statements: Sequence[Statement], check: Receipt) -> list[Mutant]:
    """As many as there is time for, spread over the change. No statement gets two before each has one."""
    count = min(MOST_MUTANTS, int(MOST_SECONDS / max(check.seconds, 1)) - 1)
    of_each = [list(islice(_mutants_of(each), MOST_OF_ONE_STATEMENT)) for each in statements]
    chosen: list[Mutant] = []
    for turn in zip_longest(*of_each):
        offered = [mutant for mutant in turn if mutant]
        wanted = min(count - len(chosen), len(offered))
        chosen += (offered[index * len(offered) // wanted] for index in range(wanted))
    return chosen


def _mutants_of(statement: Statement) -> Iterator[Mutant]:
    """Operators come before numbers. A loop's condition is left alone, since the loop might never end."""
    file, node = statement
    if text_of(node).startswith(("while ", "while(", "for ", "for(")):
        return
    for token in sorted(filter(file.is_new, statement.own_nodes()), key=lambda token: token.type in _NUMBERS):
        if (replacement := _replacement(token)) is not None:
            before = file.source[token.start_byte - token.start_point.column : token.start_byte]
            after = file.source[token.end_byte :].partition(b"\n")[0]
            line = (before + replacement.encode() + after).decode(errors="replace").strip()
            yield Mutant(file.path, token, replacement, line)


def _replacement(token: Node) -> str | None:
    text = text_of(token)
    if token.type in _NUMBERS:
        return str(int(text) + 1) if text.isdecimal() and len(text) < 20 else None
    is_an_operator = not token.is_named and token.parent and token.parent.type.startswith(_OPERATIONS)
    return _SWAPS.get(text) if is_an_operator or token.type in ("true", "false") else None


def survivors(mutants: Sequence[Mutant], check: Receipt, runner: FreshRunner) -> list[Lead] | None:
    """They take turns in one sandbox. None if the run broke off."""
    last_start = max(int(MOST_SECONDS - check.seconds) - time_limit(check), 1)
    calls = (
        shlex.join(map(str, ("try", number, f"./{path}", token.start_byte, new, token.end_byte + 1)))
        for number, (path, token, new, _) in enumerate(mutants)
    )
    command = f"""copy=$(mktemp)
try() {{ # NUMBER FILE BYTES_BEFORE REPLACEMENT NEXT_BYTE
    ((SECONDS <= {last_start})) && cat "$2" >"$copy" || return 0
    {{ head -c "$3" "$copy" && printf %s "$4" && tail -c "+$5" "$copy"; }} >"$2" &&
        {quietly(check)} && echo "survived $1"
    cat "$copy" >"$2"
}}
""" + "\n".join(calls)
    run = runner.runs(check.tree_before, command, "probe")[0]
    if run.exit_code != 0:
        return None
    return [
        lead_at("mutant", path, token, f"`{text_of(token)}` became `{new}`: {line}")
        for number, (path, token, new, line) in enumerate(mutants)
        if f"survived {number}" in run.output.splitlines()
    ]
