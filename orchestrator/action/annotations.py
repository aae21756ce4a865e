"""A verdict as annotations, each on its line where it has one."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from ...agents.quoting import printable
from ...sandboxes.git import Repository
from ...verifiers.leads.wording import TITLES
from ...verifiers.records.verdicts import Verdict
from ..ledger.masking import Mask
from .workflow import Annotation, Level

ROOM: dict[Level, int] = {"error": 9, "warning": 9, "notice": 10}
"""GitHub shows ten of each for a step. The exit status takes an error, and the comment may need a warning."""


def annotations_of(verdict: Verdict, repository: Repository, scrub: Mask) -> list[Annotation]:
    def shown(annotation: Annotation) -> Annotation:
        file = annotation.file
        is_plain = file and printable(scrub(file)) == file
        return annotation._replace(message=scrub(annotation.message), file=file if is_plain else None)

    # In turns, so that a hundred red tests leave room for the one skipped requirement.
    kinds = (_reasons(verdict), _changed_tests(verdict, repository), _red_tests(verdict, repository))
    found = [one for row in zip_longest(*kinds) for one in row if one]
    found += _doubts(verdict)
    return [
        shown(annotation)
        for level, room in ROOM.items()
        for annotation in [each for each in found if each.level == level][:room]
    ]


def _reasons(verdict: Verdict) -> Iterator[Annotation]:
    if verdict.tag == "unverified":
        yield from (Annotation("error", "Unverified", reason) for reason in verdict.reasons)


def _changed_tests(verdict: Verdict, repository: Repository) -> Iterator[Annotation]:
    for path in verdict.changed_tests:
        before, after = (_lines(repository, tree, path) for tree in (verdict.base, verdict.tree))
        first = next((at for at, (old, new) in enumerate(zip_longest(before, after), 1) if old != new), 1)
        message = f"The work passes only with its own version of {path}."
        yield Annotation("error", "Changed test", message, path, max(1, min(first, len(after))))


def _red_tests(verdict: Verdict, repository: Repository) -> Iterator[Annotation]:
    """An id names its file, where it has one, before `::`."""
    for test in verdict.red[: ROOM["error"]] if verdict.tag == "unverified" else ():
        path, *names = test.partition("[")[0].split("::")
        if lines := _lines(repository, verdict.tree, path):
            at = 0
            for name in names:  # A class, and then its method.
                word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
                at = next((number for number in range(at, len(lines)) if word.search(lines[number])), at)
            yield Annotation("error", "Failing test", f"{test} fails in a fresh sandbox.", path, at + 1)


def _doubts(verdict: Verdict) -> Iterator[Annotation]:
    for result in verdict.requirements:
        if result.status == "review":
            yield Annotation("warning", "For your review", f"{result.requirement.text} ({result.reason})")
    yield from (Annotation("warning", "The auditor's opinion", concern) for concern in verdict.concerns)
    for lead in verdict.leads.found if verdict.leads else ():
        message = f"{lead.detail} (A lead, which has no part in the tag.)"
        yield Annotation("notice", TITLES[lead.kind], message, lead.path, lead.line)


def _lines(repository: Repository, tree: str, path: str) -> list[str]:
    return [line.decode(errors="replace") for line in (repository.read(tree, path) or b"").splitlines()]
