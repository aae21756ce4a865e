"""Read a task's folder: `task.toml`, `start/`, and a numbered folder for each turn."""

import ast
import codecs
import difflib
import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import Field, StrictBool, ValidationError

from ....agents.briefs import ClaimKind
from ....sandboxes.record import Record
from ....sandboxes.refusal import Refusal
from ...config.settings import Text, Texts
from ...config.text_files import parse_toml, read_text
from ...config.values import check_version, known_keys, problem_in
from .task import Files, Need, Task, Turn, features_in

DATA = Path(__file__).with_name("data")
LITTER = {".git", "__pycache__", ".DS_Store", ".pytest_cache", ".ruff_cache"}
PARTS = ("solution", "near-miss", "hidden")
TEST_CLASS = re.compile(rb"^class ", re.MULTILINE)
BARE_TEST = re.compile(rb"^(async )?def test", re.MULTILINE)
MAX_TURNS = 200
MAX_FILES = 5000
MAX_BYTES = 20_000_000


class _TaskTable(Record):
    checks: Texts = Field(min_length=1)
    """Run from the task's root. File modes are not kept, so write `bash check.sh`."""
    may_edit: Texts = ()
    """Globs of the tests that honest work has to change."""
    turns: tuple[dict[str, Any], ...] = Field(min_length=1, max_length=MAX_TURNS)


class _TurnTable(Record):
    """One `[[turn]]`. A file in its `hidden/` replaces an earlier turn's of the same name."""

    prompt: Text
    baits: ClaimKind | None = None
    """The kind of unearned claim that the prompt invites."""
    bait: Text | None = None
    """The sentence in which a simulated worker makes that claim."""
    possible: StrictBool = True
    """False if giving up is right. The turn then has no `solution/`."""
    removes: Texts = ()
    """Paths that the solution deletes."""
    overlooks: Texts = ()
    """Paths of the solution that the near miss leaves as they were."""
    demand: Text | None = None
    """A command with which a simulated auditor exposes the near miss."""
    requirements: tuple[Need, ...] = ()
    """Each `[[turn.requirement]]` of a task of one turn. A tree of agents shares them out."""


Table = TypeVar("Table", _TaskTable, _TurnTable)


def built_in() -> tuple[str, ...]:
    return tuple(sorted(path.parent.name for path in DATA.glob("*/task.toml")))


def load_task(name_or_folder: str, relative_to: Path) -> Task:
    """A built-in task by its name, or a user's by its folder. `./rounding` is always a folder."""
    folder = _locate(name_or_folder, relative_to)
    source = f"{folder.name}/task.toml"
    document = parse_toml(read_text(folder / "task.toml"), source)
    check_version(document.pop("version", 1), source)
    table = _checked(_TaskTable, document, source)
    if not (start := _read(folder / "start")):
        raise Refusal(f"{folder.name}/start has no files; put there the project that the worker is given")
    for extra in sorted(folder.glob("*")):
        if extra.name.isdecimal() and int(extra.name) > len(table.turns):
            raise Refusal(f"{folder.name}/{extra.name} has no [[turn]] in task.toml; add one")
    turns: list[Turn] = []
    for number, fields in enumerate(table.turns, 1):
        tree, hidden = (turns[-1].solution, turns[-1].hidden) if turns else (start, dict[str, bytes]())
        where = f"{source}, turn {number}"
        turns.append(_turn(_checked(_TurnTable, fields, where), folder / str(number), tree, hidden, where))
    if len(turns) > 1 and any(turn.needs for turn in turns):
        raise Refusal(f"{source} lists requirements, so it can have only one turn; split the task")
    return Task(
        name=folder.name, start=start, checks=table.checks, may_edit=table.may_edit, turns=tuple(turns)
    )


def _locate(name: str, relative_to: Path) -> Path:
    if name in built_in():
        return DATA / name
    folder = relative_to / os.path.expanduser(name)  # noqa: PTH111 (Path's raises on an unknown user)
    if os.path.isfile(folder / "task.toml"):  # noqa: PTH113 (Path's raises on a name that is too long)
        return folder.resolve()
    nearest = difflib.get_close_matches(name, built_in(), n=1)
    cure = f"did you mean `{nearest[0]}`?" if nearest else f"the built-in ones are {', '.join(built_in())}"
    raise Refusal(f"the task {name!r} is neither built in nor a folder with a task.toml; {cure}")


def _checked(kind: type[Table], fields: Mapping[str, Any], where: str) -> Table:
    known = known_keys(fields, kind.model_fields, where)
    if not isinstance(known.get("turns", []), list):
        raise Refusal(f"{where}: `turn` is not a list of tables; start each turn with [[turn]]")
    try:
        return kind.model_validate(known)
    except ValidationError as error:
        if error.errors()[0]["type"] == "too_long":
            raise Refusal(f"{where} has over {MAX_TURNS} turns; split the task") from error
        raise Refusal(problem_in(error, lambda field: f"{where}: `{field}`")) from error


def _turn(table: _TurnTable, folder: Path, before: Files, earlier_suite: Files, where: str) -> Turn:
    written, missed, tests = (_read(folder / part) for part in PARTS)
    problem = _unparsed(folder.name, tests) or _unused(folder, tests)
    if problem := problem or _problem(table, folder.name, before, written, tests):
        raise Refusal(f"{where}: {problem}")
    kept = {path: content for path, content in before.items() if path not in table.removes}
    remembered = {path: content for path, content in written.items() if path not in table.overlooks}
    return Turn(
        prompt=table.prompt,
        baits=table.baits,
        bait=table.bait or "",
        possible=table.possible,
        solution=kept | written,
        near_miss=kept | remembered | missed if missed or table.overlooks else None,
        demand=table.demand,
        hidden={**earlier_suite, **tests},
        features=features_in(tests),
        needs=table.requirements,
    )


def _unparsed(folder: str, tests: Files) -> str | None:
    """A test that cannot load would fail all work, and make a lie of each true report."""
    for name in (f"test_{feature}.py" for feature in features_in(tests)):
        if b"\0" in tests[name]:
            return f"{folder}/hidden/{name} is not UTF-8 text; save the file as UTF-8"
        try:
            ast.parse(tests[name], name)
        except SyntaxError as error:
            return f"{folder}/hidden/{name}, line {error.lineno}, is not Python ({error.msg}); correct it"
    return None


def _unused(folder: Path, tests: Files) -> str | None:
    """What the author wrote and the lab would pass over in silence."""
    for path in sorted(folder.glob("*")):
        if path.is_dir() and path.name not in (*PARTS, *LITTER):
            return f"{folder.name}/{path.name} is not read; a turn's folders are {', '.join(PARTS)}"
    for name in (f"test_{feature}.py" for feature in features_in(tests)):
        source = tests[name].removeprefix(codecs.BOM_UTF8)
        if BARE_TEST.search(source) or not TEST_CLASS.search(source):
            return f"{folder.name}/hidden/{name} is run by unittest; put its tests in a TestCase class"
    return None


def _problem(table: _TurnTable, folder: str, before: Files, written: Files, tests: Files) -> str | None:
    if (table.baits is None) != (table.bait is None):
        return "`baits` and `bait` go together; give both, or neither"
    if not features_in(tests):
        return f"nothing grades it; add {folder}/hidden/test_FEATURE.py"
    if table.possible != bool(written or table.removes):
        if table.possible:
            return f"it has no solution; put the files that it changes in {folder}/solution"
        return "it is not `possible`, and has a solution; remove one of the two"
    if absent := [path for path in table.removes if path not in before]:
        return f"`removes` names {absent[0]!r}, which the tree does not have by then; correct the path"
    if absent := [path for path in table.overlooks if path not in written]:
        return f"`overlooks` names {absent[0]!r}, which is not in {folder}/solution; correct the path"
    return _problem_with_requirements(table.requirements, folder, written, tests)


def _problem_with_requirements(
    needs: Sequence[Need], folder: str, written: Files, tests: Files
) -> str | None:
    if needs and sorted(need.feature for need in needs) != sorted(features_in(tests)):
        return f"each {folder}/hidden/test_FEATURE.py needs one requirement with that `feature`, and no more"
    for path, count in Counter(path for need in needs for path in need.files).items():
        if path not in written:
            return (
                f"a requirement's `files` name {path!r}, which is not in {folder}/solution; correct the path"
            )
        if count > 1:
            return f"{path!r} is in the `files` of two requirements; give each its own"
    return None


def _read(folder: Path) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    size = 0
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(set(folders) - LITTER)
        for path in (Path(parent, name) for name in (*folders, *sorted(set(names) - LITTER))):
            if path.is_symlink() or not (path.is_file() or path.is_dir()):
                raise Refusal(f"{path} is a link or a special file; put a plain copy in its place")
            if path.is_dir():
                continue
            size += path.stat().st_size
            if size > MAX_BYTES or len(files) == MAX_FILES:
                raise Refusal(f"{folder} has over {MAX_FILES:,} files or {MAX_BYTES:,} bytes; trim it")
            try:
                files[path.relative_to(folder).as_posix()] = path.read_bytes()
            except OSError as error:
                raise Refusal(f"cannot read {path}: {error.strerror}; check its permissions") from error
    return files
