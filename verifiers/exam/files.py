"""Tell the exam from the source among the files that an agent changed."""

import posixpath
import re
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase
from typing import Literal

from ...sandboxes.record import Record
from . import settings
from .globs import matches, may_free
from .layout import Layout
from .mixed import Uses, transplanter
from .scripts import Reach
from .snapshot import Snapshot, folders_above

__all__ = ["ExamChange", "Snapshot", "exam_changes", "matches", "may_free", "old_source", "source_paths"]

Role = Literal["test", "data", "config", "script", "shadow"]

_PINS = re.compile(
    r"go\.(mod|sum)|.*[.-]lock(\.\w+)?|Gemfile|pom\.xml|build\.gradle(\.kts)?|.*requirements.*\.txt"
)
_BUILD_INPUT = re.compile(r"[\w./-]+\.(c|cc|cpp|cxx|h|hpp|o|s|S)")


class ExamChange(Record):
    path: str
    role: Role
    new: bool  # not on the base
    freed: bool  # by `may_edit`
    named: bool  # a new file that a check cannot run without
    original: bytes | None  # what the base's exam puts at the path; None removes it
    mixed: bool  # part source, so `original` is the agent's file with the base's exam parts


def exam_changes(
    base: Snapshot, now: Snapshot, changed: Collection[str], commands: Sequence[str], may_edit: Sequence[str]
) -> tuple[ExamChange, ...]:
    """The changed files that belong to the exam. What the commands execute is read from the base."""
    layout = Layout(base, now)
    reach = Reach(commands, base, layout)
    reach.import_roots.update(map(posixpath.normpath, layout.pytest_setting("pythonpath")))
    doctests = "doctest" in reach.programs or "--doctest-modules" in {
        *reach.options,
        *layout.pytest_setting("addopts"),
    }
    uses = Uses(reach.programs, reach.package_scripts, doctests)
    found: list[ExamChange] = []
    for path in sorted(changed):
        role = _role(path, base, now, layout, reach, uses)
        original = base.content(path) if role else _with_exam_of_base(path, base, now, uses)
        if role is None and original is None:
            continue
        new = path not in base.files
        found.append(
            ExamChange(
                path=path,
                role=role or ("test" if path.endswith((".rs", ".py")) and path != "setup.py" else "config"),
                new=new,
                freed=matches(path, may_edit),
                named=new and role != "shadow" and _is_named(path, base, reach),
                original=original,
                mixed=role is None,
            )
        )
    return tuple(found)


def source_paths(changed: Collection[str], exam: Sequence[ExamChange]) -> list[str]:
    """The changed files that are source, in whole or in part."""
    return sorted(set(changed) - {change.path for change in exam if not change.mixed})


def old_source(
    base: Snapshot, now: Snapshot, changed: Collection[str], exam: Sequence[ExamChange]
) -> dict[str, bytes | None]:
    """Edits to the agent's tree that give the base's source with the agent's tests."""
    mixed = {change.path for change in exam if change.mixed}
    edits: dict[str, bytes | None] = {}
    for path in source_paths(changed, exam):
        old, new = base.content(path), now.content(path)
        transplant = transplanter(path, Uses(doctests=path in mixed, test_dependencies=True))
        if old is not None and new is not None and transplant:
            old = transplant(old, new)
        if old != new:
            edits[path] = old
    # A new test must not fail merely because the library that it is written with has gone.
    added_pins = {
        path for path in edits if _PINS.fullmatch(posixpath.basename(path)) and _only_grew(path, base, now)
    }
    return {path: edits[path] for path in edits if path not in added_pins} or edits


def _role(path: str, base: Snapshot, now: Snapshot, layout: Layout, reach: Reach, uses: Uses) -> Role | None:
    """The role of a file that is exam as a whole."""
    role = layout.role(path)
    if role is None and settings.is_shadow(path, base, now, reach):
        return "shadow"
    is_mixed = transplanter(path, uses) is not None
    if settings.is_setting(path, reach) or (path in reach.settings and not is_mixed):
        return "config"
    if role:
        return role
    if path in reach.tests and not path.endswith(".py" if uses.doctests else ".rs"):
        return "test"
    if any(path == script or ("*" in script and fnmatchcase(path, script)) for script in reach.scripts):
        return None if _only_builds_more(path, base, now) else "script"
    return "data" if not reach.expectations.isdisjoint([*folders_above(path), path]) else None


def _with_exam_of_base(path: str, base: Snapshot, now: Snapshot, uses: Uses) -> bytes | None:
    """The agent's file with the base's exam parts, or None when those did not change."""
    transplant = transplanter(path, uses)
    if transplant is None:
        return None
    old, new = base.content(path), now.content(path)
    # Rust takes a module from `a.rs` or from `a/mod.rs`, and refuses to find both.
    twin = (
        path.removesuffix("/mod.rs") + ".rs"
        if path.endswith("/mod.rs")
        else path.removesuffix(".rs") + "/mod.rs"
    )
    if new is None:
        return old if old and twin not in now.files and transplant(old, b"") != old else None
    restored = transplant(new, old if old is not None else base.content(twin) or b"")
    return None if restored == new else restored


def _is_named(path: str, base: Snapshot, reach: Reach) -> bool:
    if path in reach.optional:
        return False
    if any(each in reach.named and not base.holds(each) for each in (*folders_above(path), path)):
        return True
    return any(
        fnmatchcase(path, glob) and not any(fnmatchcase(other, glob) for other in base.files)
        for glob in reach.named
        if "*" in glob
    )


def _only_builds_more(path: str, base: Snapshot, now: Snapshot) -> bool:
    """Whether a Makefile gained nothing but the names of files to compile, as it must with a new module."""
    if not re.fullmatch(r"(?is).*(makefile|\.mk)", path) or path not in base.files:
        return False
    old, new = (re.sub(r"\\\n", " ", tree.text(path)).split("\n") for tree in (base, now))
    return len(old) == len(new) and all(
        before == after or _lists_more_inputs(before, after) for before, after in zip(old, new, strict=True)
    )


def _lists_more_inputs(before: str, after: str) -> bool:
    old, new = before.split(), after.split()
    kept = [word for word in new if word in old or not _BUILD_INPUT.fullmatch(word)]
    return kept == old and any(map(_BUILD_INPUT.fullmatch, old))


def _only_grew(path: str, base: Snapshot, now: Snapshot) -> bool:
    remaining = iter(now.text(path).split())
    return all(word in remaining for word in base.text(path).split())
