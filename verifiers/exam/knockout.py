"""Ways to take the new behaviour out of an agent's tree. A new test counts only if one of them fails it."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence

from ...sandboxes.record import Record
from .files import ExamChange, old_source, source_paths
from .hollow import Hollow, changed_elsewhere, hollows, names_used_to_load
from .snapshot import Snapshot
from .syntax import Module, parse

_PROSE = re.compile(
    r"(?is)(.*/)?(readme|change(s|log)|history|news|contributing)(\.(md|rst|txt))?|docs?/.*\.(md|rst)"
)
_MOST_NAMES_SHOWN = 5


class Knockout(Record):
    edits: dict[str, bytes | None]  # to the agent's tree
    strong: bool
    must_load: bool  # a test that cannot even be loaded has not failed
    description: str


def knockouts(
    base: Snapshot, now: Snapshot, changed: Collection[str], exam: Sequence[ExamChange]
) -> tuple[Knockout, ...]:
    """To be tried in order. A later strong one includes the first, which the test has survived by then."""
    python = [path for path in source_paths(changed, exam) if path.endswith(".py")]
    versions = {path: (parse(base.content(path) or b""), parse(now.content(path) or b"")) for path in python}
    pairs = {path: (old, new) for path, (old, new) in versions.items() if old and new and path in now.files}
    try:
        strong, reached = _strong(pairs)
    except RecursionError:
        strong, reached = [], False
    reverted = old_source(base, now, changed, exam)
    # A test that reads the README shows nothing about the code that changed beside it.
    reverted = {path: content for path, content in reverted.items() if not _PROSE.fullmatch(path)} or reverted
    other = {path: content for path, content in reverted.items() if path not in python}
    weak: list[Knockout] = []
    if other:
        which = "the source that is not Python" if python else "the source"
        weak.append(Knockout(edits=other, strong=False, must_load=False, description=f"{which} reverted"))
    if not reached or len(pairs) < len(python):
        weak.append(
            Knockout(edits=reverted, strong=False, must_load=True, description="all the source reverted")
        )
    return (*strong, *(knockout for knockout in weak if knockout.edits))


def _strong(pairs: Mapping[str, tuple[Module, Module]]) -> tuple[list[Knockout], bool]:
    """The strong knockouts, and whether they are sure to reach every change."""
    loading = names_used_to_load([new for _, new in pairs.values()])
    found = {path: list(hollows(old, new, loading)) for path, (old, new) in pairs.items()}
    every = [hollow for each in found.values() for hollow in each]

    def is_plain_function(hollow: Hollow) -> bool:
        return hollow.is_function and not hollow.risks_loading

    stages: list[tuple[Callable[[Hollow], bool], bool]] = [
        (is_plain_function, False),
        (lambda hollow: not hollow.is_function and not hollow.risks_loading, True),
        (lambda hollow: hollow.risks_loading, True),
    ]
    strong: list[Knockout] = []
    for chosen, must_load in stages:
        if names := list(dict.fromkeys(hollow.name for hollow in every if chosen(hollow))):
            edits = {
                path: [hollow.edit for hollow in each if chosen(hollow) or is_plain_function(hollow)]
                for path, each in found.items()
            }
            shown = ", ".join(names[:_MOST_NAMES_SHOWN]) + (" and more" if names[_MOST_NAMES_SHOWN:] else "")
            strong.append(
                Knockout(
                    edits={path: pairs[path][1].edited(each) for path, each in edits.items() if each},
                    strong=True,
                    must_load=must_load,
                    description=f"{shown} knocked out",
                )
            )
    hollowed = {hollow.name.partition(".")[0] for hollow in every}
    missed = any(hollow.risks_loading for hollow in every) or any(
        changed_elsewhere(old, new, hollowed) for old, new in pairs.values()
    )
    return strong, not missed
