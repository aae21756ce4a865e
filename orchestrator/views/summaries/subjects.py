"""The one line that names a piece of work: a commit's subject, or a pull request's title."""

import re
from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size

from ....agents.quoting import counted, one_line
from ....sandboxes.git import Change
from ....verifiers.task.outline import gist
from .markdown import blocks_of
from .sentences import first_sentence

LONGEST = 72
SHORTEST = 10
"""Columns. "Done" and "Fixed it" name nothing."""
SHORTEST_CLAUSE = 24
CLAUSE_END = re.compile(r"[,;:] |[，；：、]| [-–—] |—| \(")  # noqa: RUF001
STOPS = " .:。："  # noqa: RUF001
VERBS = {"added": "Add", "deleted": "Remove", "modified": "Update"}


def subject_of(summary: str, task: str) -> str | None:
    """The summary's title, first line or first sentence. Failing that, the task, if it is one short line."""
    opening = _opening(summary, task)
    asked = as_subject(gist(task).strip().partition("\n")[0].lstrip("# "))
    choices = (opening, _leading_clause(opening), asked, _cut(opening))
    return next((one for one in choices if _names_something(one, task) and cell_len(one) <= LONGEST), None)


def subject_from(changes: Sequence[Change]) -> str:
    """For work that nobody has described."""
    kinds = {change.kind for change in changes}
    verb = VERBS[kinds.pop() if len(kinds) == 1 else "modified"]
    paths = [one_line(change.path) for change in changes[:3]]
    named = f"{verb} {', '.join(paths[:-1])} and {paths[-1]}" if 1 < len(changes) <= len(paths) else None
    others = f" and {counted(len(changes) - 1, 'other file')}" if len(changes) > 1 else ""
    choices = (named, f"{verb} {paths[0]}{others}" if paths else None)
    return next(
        (choice for choice in choices if choice and cell_len(choice) <= LONGEST),
        f"{verb} {counted(len(changes), 'file')}",
    )


def joined(subjects: Sequence[str], noun: str, form: str = "{}", start: str = "") -> str | None:
    """Several subjects as one, if at least the first fits."""
    first, *rest = (form.format(subject) for subject in subjects)
    choices = (f"{start}{' and '.join((first, *rest))}", f"{start}{first} and {counted(len(rest), noun)}")
    return next((choice for choice in choices if cell_len(choice) <= LONGEST), None)


def as_subject(text: str) -> str:
    return " ".join(text.split()).rstrip(STOPS)


def restates(later: str, earlier: str, task: str) -> bool:
    """Whether a later summary tells of the same work again, and does not just answer an objection."""
    wanted = _fragments(_opening(earlier, task))
    return 2 * len(later) >= len(earlier) and 2 * len(wanted & _fragments(later)) >= len(wanted)


def _opening(summary: str, task: str) -> str:
    """A heading that has nothing in common with the task, such as "Summary", is not a title."""
    blocks = blocks_of(summary)
    if blocks and blocks[0].type == "heading" and all(block.tag != blocks[0].tag for block in blocks[1:]):
        title = blocks[0].children[0].content
        if " " in title and _fragments(title) & _fragments(task):
            return as_subject(title)
    paragraphs = (node for block in blocks for node in block.walk() if node.type == "paragraph")
    for paragraph in paragraphs:
        text = paragraph.children[0].content
        while text:
            sentence = first_sentence(text)
            if _names_something(as_subject(sentence), task):
                return as_subject(sentence)
            text = text[len(sentence) :].lstrip()
    return ""


def _names_something(subject: str, task: str) -> bool:
    """A very short one does if it has a word of the task's, as "Fix typo" may."""
    return cell_len(subject) >= SHORTEST or bool(_fragments(subject.partition(" ")[2]) & _fragments(task))


def _leading_clause(sentence: str) -> str:
    """The longest that fits, and that ends outside code and brackets."""
    clauses = (sentence[: found.start()] for found in CLAUSE_END.finditer(sentence[: 2 * LONGEST]))
    whole = (text for text in clauses if text.count("`") % 2 == 0 and text.count("(") == text.count(")"))
    return max((text for text in whole if SHORTEST_CLAUSE <= cell_len(text) <= LONGEST), key=len, default="")


def _cut(sentence: str) -> str:
    start = set_cell_size(sentence, LONGEST - 1)
    return f"{(start.rpartition(' ')[0] or start).rstrip()}…" if sentence else ""


def _fragments(text: str) -> set[str]:
    """Runs of four letters, which match across a word's forms and in scripts that have no spaces."""
    return set(re.findall(r"(?=(\w{4}))", text.casefold()))
