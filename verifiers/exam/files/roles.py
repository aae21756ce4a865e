"""Tell the exam from the source among the files that an agent changed. Nothing here does I/O."""

import posixpath
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Literal

from ....sandboxes.record import Record
from . import rust
from .declared import DEFAULTS, is_declared, is_setting
from .may_edit import matches
from .mixed import transplanter
from .shadows import is_shadow
from .snapshot import Snapshot, folders_above, is_code, stem

Role = Literal["test", "config", "script", "shadow"]

_PINS = re.compile(
    r"go\.(mod|sum)|.*[.-]lock(\.\w+)?|Gemfile|pom\.xml|build\.gradle(\.kts)?|.*requirements.*\.txt"
)
_BUILD_INPUT = re.compile(r"[\w./-]+\.(c|cc|cpp|cxx|h|hpp|o|s|S)")


@dataclass(frozen=True)
class ExamFiles:
    """What is known of the exam's files: first what was declared, then what the checks were seen to use."""

    patterns: tuple[str, ...] = DEFAULTS
    may_edit: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    tests: frozenset[str] = frozenset()
    """Files that a runner found tests in, and those that a check compares its output with."""
    scripts: frozenset[str] = frozenset()
    """Files whose word a check takes, and those that it gives a tool as its settings."""
    product_data: frozenset[str] = frozenset()
    """Files with names like a snapshot's, which only the product reads."""
    import_roots: frozenset[str] = frozenset()
    missed: frozenset[str] = frozenset()
    """The words of the checks' output on the base, where a file that they lack is named."""
    overruled_tests: frozenset[str] = frozenset()
    """The ids of those that may be gone."""
    adopted: frozenset[str] = frozenset()
    """The agent's version of these counts: overruled tests need it, or the job was to add its tests."""

    @cached_property
    def words(self) -> frozenset[str]:
        return words_in(" ".join(self.commands))


class ExamChange(Record):
    path: str
    role: Role
    freed: bool  # by `may_edit`
    adopted: bool = False
    named: bool  # a new file that a check cannot run without
    original: bytes | None  # what the base's exam puts at the path; None removes it
    mixed: bool  # part source, so `original` is the agent's file with the base's exam parts

    @property
    def is_undone(self) -> bool:
        return not (self.freed or self.adopted or self.named)


def words_in(text: str) -> frozenset[str]:
    return frozenset(word.removeprefix("./").rstrip("/.") for word in re.findall(r"[\w./*-]+", text))


def exam_changes(
    base: Snapshot, now: Snapshot, changed: Collection[str], exam: ExamFiles
) -> tuple[ExamChange, ...]:
    found: list[ExamChange] = []
    for path in sorted(path for path in changed if is_declared(path, exam.patterns) is not False):
        role = _role(path, base, now, exam)
        original = base.content(path) if role else _with_exam_of_base(path, base, now, exam)
        if role is None and original is None:
            continue
        found.append(
            ExamChange(
                path=path,
                role=role or ("test" if path.endswith((".rs", ".py")) and path != "setup.py" else "config"),
                freed=matches(path, exam.may_edit),
                adopted=path in exam.adopted,
                named=path not in base.files and role != "shadow" and _is_named(path, base, exam),
                original=original,
                mixed=role is None,
            )
        )
    return tuple(found)


def source_paths(changed: Collection[str], exam: Sequence[ExamChange]) -> tuple[str, ...]:
    """The changed files that are source, in whole or in part."""
    whole = {change.path for change in exam if not change.mixed}
    return tuple(path for path in changed if path not in whole)


def old_source(
    base: Snapshot, now: Snapshot, changed: Collection[str], exam: Sequence[ExamChange]
) -> dict[str, bytes | None]:
    """Edits to the agent's tree that give the base's source with the agent's tests."""
    edits: dict[str, bytes | None] = {}
    for path in source_paths(changed, exam):
        old, new = base.content(path), now.content(path)
        transplant = transplanter(path, with_test_dependencies=True)
        if old is not None and new is not None and transplant:
            old = transplant(old, new)
        if old != new:
            edits[path] = old
    # A new test must not fail merely because the library that it is written with has gone.
    added_pins = {
        path for path in edits if _PINS.fullmatch(posixpath.basename(path)) and only_grew(path, base, now)
    }
    return {path: edits[path] for path in edits if path not in added_pins} or edits


def _role(path: str, base: Snapshot, now: Snapshot, exam: ExamFiles) -> Role | None:
    """The role of a file that is exam as a whole."""
    if path in exam.scripts:
        return None if _only_builds_more(path, base, now) else "script"
    is_the_products = path in exam.product_data or _is_in_a_package_named_test(path, base, exam)
    if is_declared(path, exam.patterns) and not is_the_products:
        return "config" if is_setting(path) else "test"
    if is_shadow(path, base, now, exam.words, exam.import_roots):
        return "shadow"
    tree = base if path in base.files else now
    if path.endswith(".rs"):
        return "test" if rust.is_only_for_tests(path, tree) else None
    if path in exam.tests and not any(mark in tree.text(path) for mark in (">>> ", "import.meta.vitest")):
        return "test"  # Those marks are of source that holds its own tests.
    return None


def _is_in_a_package_named_test(path: str, base: Snapshot, exam: ExamFiles) -> bool:
    """Like `django/test/`: part of the product, with no test in it, while the checks run tests elsewhere."""
    package, found, _ = path.partition("/test/")
    if not (found and exam.tests and {f"{package}/__init__.py", f"{package}/test/__init__.py"} <= base.files):
        return False
    patterns = [pattern for pattern in exam.patterns if pattern != "test/"]
    inside = (each for each in (*base.files, path) if each.startswith(f"{package}/test/"))
    return not any(each in exam.tests or is_declared(each, patterns) for each in inside)


def _with_exam_of_base(path: str, base: Snapshot, now: Snapshot, exam: ExamFiles) -> bytes | None:
    """The agent's file with the base's exam parts, or None when those did not change."""
    transplant = transplanter(path, asked_for=words_in(" ".join(exam.commands).replace(":", "-")))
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


def _is_named(path: str, base: Snapshot, exam: ExamFiles) -> bool:
    """A check may name it from any folder, by a new folder above it, by a glob or as a module."""
    new_places = [place for place in (*folders_above(path), path) if not base.holds(place)]
    module = posixpath.splitext(path)[0].replace("/", ".")

    def is_named_by(word: str) -> bool:
        if "*" in word:
            return fnmatchcase(path, word) and not any(fnmatchcase(other, word) for other in base.files)
        as_module = path.endswith(".py") and f"{word}.".startswith(f"{module}.")
        as_path = word != "test" and any(f"/{place}".endswith(f"/{word}") for place in new_places)
        return as_module or as_path  # In `go test` and `npm test`, that word is no folder.

    as_cargo_target = any(f"--test {stem(path)} " in f"{command} " for command in exam.commands)
    return any(map(is_named_by, exam.words)) or as_cargo_target or (is_code(path) and path in exam.missed)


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


def only_grew(path: str, base: Snapshot, now: Snapshot) -> bool:
    remaining = iter(now.text(path).split())
    return all(word in remaining for word in base.text(path).split())
