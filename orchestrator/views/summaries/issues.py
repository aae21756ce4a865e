"""GitHub acts on a reference to an issue in a pull request or a commit. Only the user may ask for that."""

import re

REFERENCE = r"((?:[\w.-]{1,100}/[\w.-]{1,100})?#|GH-|/(?:issues|pull|discussions)/)(\d+)"
CLOSING = r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(?:issue\s+|https://[\w./-]+?)?"


def closed_by(task: str) -> frozenset[str]:
    """The issues that the task says to close, by GitHub's own keywords."""
    return frozenset(map("".join, re.findall(CLOSING + REFERENCE, task, re.IGNORECASE)))


def closing_nothing(text: str) -> str:
    """For a stranger's words that become part of the task. A bracket parts the keyword from its issue."""
    return re.sub(
        CLOSING + REFERENCE,
        lambda found: re.sub(r"(?s)(?<=\s)(\S.*)", r"(\1)", found[0], count=1),
        text,
        flags=re.IGNORECASE,
    )


def may_be_linked(message: str, task: str) -> frozenset[str]:
    """A commit may point to any issue that the task names, but close only those that it says to."""
    named = frozenset(map("".join, re.findall(REFERENCE, task, re.IGNORECASE)))
    return closed_by(task) | (named - closed_by(message))


def unlinked(text: str, gap: str, wanted: frozenset[str]) -> str:
    """With `gap` before the number of every issue but those `wanted`."""
    return re.sub(
        REFERENCE,
        lambda found: found[0] if found[0] in wanted else gap.join(found.groups()),
        text,
        flags=re.IGNORECASE,
    )
