"""Follow a command through the scripts that it executes."""

import json
import posixpath
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Any, cast

from . import launchers
from .layout import Layout
from .recipes import Recipes
from .shell import UNKNOWN, Call, calls_in
from .snapshot import Snapshot, folders_above, stem

_DEEPEST_CALL = 12
_EXAMINES = re.compile(r"(?i)(.*[-_./])?(run)?(tests?|checks?|lint|verify|ci|specs?|smoke|e2e)([-_./].*)?")
_TOOLING = re.compile(r"(.*/)?(tools?|scripts?|ci|\.ci|hack|dev)")
_MAKEFILES = {"make": ("GNUmakefile", "makefile", "Makefile"), "just": ("justfile", "Justfile", ".justfile")}
# Programs that take their orders from a file, which the command need not name.
_ORDERS = {
    "tox": ("tox.ini", "tox.toml"),
    "nox": ("noxfile.py",),
    "invoke": ("tasks.py",),
    "rake": ("Rakefile", "rakefile", "Rakefile.rb"),
    "task": ("Taskfile.yml", "Taskfile.yaml"),
    "pre-commit": (".pre-commit-config.yaml",),
}


def scripts_of(command: str, snapshot: Snapshot) -> dict[str, str]:
    """The text of each script that the command executes; of a Makefile or package.json, only what it runs."""
    reach = Reach([command], snapshot, Layout(snapshot, snapshot))
    return {path: "\n".join(texts) for path, texts in reach.texts.items()}


@dataclass(frozen=True)
class _Place:
    folder: str = ""
    script: str | None = None
    depth: int = 0


class Reach:
    """What some commands lead to in a tree. A path may be one that the tree lacks."""

    def __init__(self, commands: Iterable[str], tree: Snapshot, layout: Layout) -> None:
        self.programs: set[str] = set()
        self.modules: set[str] = set()  # run by `python -m`
        self.options: set[str] = set()
        self.import_roots: set[str] = set()
        self.scripts: set[str] = set()
        self.texts: dict[str, list[str]] = {}
        self.package_scripts: set[str] = set()
        self.tests: set[str] = set()  # given to a test runner by name
        self.settings: set[str] = set()
        self.expectations: set[str] = set()
        self.named: set[str] = set()  # files, folders and globs
        self.optional: set[str] = set()  # used only if they exist
        self.overrides: set[str] = set()  # files that would switch a script off by existing
        self._tree, self._layout = tree, layout
        self._seen: set[tuple[str, str]] = set()
        for command in commands:
            self._follow(calls_in(command), _Place())

    def _follow(self, calls: Sequence[Call], place: _Place) -> None:
        if place.depth > _DEEPEST_CALL:
            return
        examined = {call.words[0] for call in calls if call.judged}
        for call in calls:
            words = launchers.unwrapped(call.words)
            if words[0] in ("cd", "pushd"):
                place = replace(place, folder=self._path(words[-1], place))
            elif words[0] in (".", "source") and words[1:]:
                self._source(self._path(words[1], place), examined, place)
            else:
                self._call(replace(call, words=words), place)

    def _source(self, path: str, examined: set[str], place: _Place) -> None:
        functions = re.findall(r"(?m)^(?:function )?([\w:-]+) *(?:\(\)|\{)", self._tree.text(path))
        self._execute(path, bool(examined.intersection(functions)), place)

    def _call(self, call: Call, place: _Place) -> None:
        program, arguments = launchers.name_of(call.words[0]), call.words[1:]
        self.programs.add(program)
        self.options.update(word.partition("=")[0] for word in arguments if word.startswith("-"))
        if "/" in call.words[0]:
            self._execute(self._path(call.words[0], place), call.judged, place)
        if program in _MAKEFILES:
            self._make(program, arguments, place)
        elif program in launchers.PACKAGE_MANAGERS:
            self._package_script(call, place)
        elif program in launchers.INTERPRETERS and "--test" not in arguments:
            self._interpret(program, call, place)
        else:
            self._operands(program, call, place)
        for name in _ORDERS.get(program, ()):
            self._execute(self._path(name, place), False, place, named=False)

    def _operands(self, program: str, call: Call, place: _Place) -> None:
        paths = [self._path(word, place) for word in launchers.operands(program, call.words[1:])]
        self.named.update(paths, [self._path(call.input_file or "", place)])
        self.settings.update(self._path(word, place) for word in launchers.settings(program, call.words[1:]))
        if program in ("[", "[[", "test") and place.script:
            self.optional.update(paths)
        elif program in ("diff", "cmp"):
            self.expectations.update(launchers.expected(call.words[1:], paths, self._tree))
        elif program in launchers.TEST_RUNNERS:
            self.tests.update(
                path for path in paths if program == "doctest" or self._layout.holds_tests(path)
            )

    def _interpret(self, program: str, call: Call, place: _Place) -> None:
        launch = launchers.launch(program, call.words[1:])
        self.settings.update(self._path(word, place) for word in launch.preloaded)
        self._operands(program, replace(call, words=(program, *launch.arguments)), place)
        if launch.code is not None and program in launchers.SHELLS:
            inner = [replace(each, judged=each.judged or call.judged) for each in calls_in(launch.code)]
            self._follow(inner, replace(place, depth=place.depth + 1))
        elif launch.module:
            self.modules.add(launch.module.partition(".")[0])
            self.import_roots.add(place.folder)
            path = self._path(launch.module.replace(".", "/") + ".py", place)
            if self._layout.holds_tests(path) or _TOOLING.fullmatch(posixpath.dirname(path)):
                self._execute(path, call.judged, place)
            self._call(replace(call, words=(launch.module, *launch.arguments)), place)
        elif launch.code is None and (script := launch.script or call.input_file):
            self._execute(self._path(script, place), call.judged, place)

    def _execute(self, glob: str, judged: bool, place: _Place, named: bool = True) -> None:
        for path in self._expand(glob):
            if named:
                self.named.add(path)
            if (path, place.folder) in self._seen or self._is_subject(path, judged, place):
                continue
            self._seen.add((path, place.folder))
            self.scripts.add(path)
            if text := self._tree.text(path):
                self.texts[path] = [text]
                self._follow(launchers.calls_of(path, text), _Place(place.folder, path, place.depth + 1))
                self._imports(path, text, place)

    def _imports(self, path: str, text: str, place: _Place) -> None:
        folder = posixpath.dirname(path)
        if path.endswith(".py"):
            self.import_roots.add(folder)
        if _TOOLING.fullmatch(folder):
            for helper in launchers.siblings(path, text):
                # A script's namesake, as `report.py` is to `check_report.py`, is what it examines.
                if helper in self._tree.files and stem(helper) not in stem(path):
                    self._execute(helper, False, replace(place, depth=place.depth + 1))

    def _is_subject(self, path: str, judged: bool, place: _Place) -> bool:
        """Whether a program is run in order to be examined, and is no part of the examining."""
        if _EXAMINES.fullmatch(path) or self._layout.role(path):
            return False
        packaged = posixpath.join(posixpath.dirname(path), "__init__.py") in self._tree.files
        run_by_test = place.script is not None and self._layout.role(place.script) == "test"
        if _TOOLING.fullmatch(posixpath.dirname(path)):
            return judged or run_by_test
        return judged or run_by_test or packaged or "src" in folders_above(path)

    def _make(self, program: str, arguments: Sequence[str], place: _Place) -> None:
        folder, file, goals = launchers.make_arguments(arguments)
        place = replace(place, folder=self._path(folder, place) if folder else place.folder, script=None)
        choices = [self._path(name, place) for name in ([file] if file else _MAKEFILES[program])]
        path = next((choice for choice in choices if choice in self._tree.files), None)
        if path is None:
            self.scripts.update(choices)
            self.named.update(choices)
            return
        recipes = Recipes().load(self._tree.text(path), lambda name: self._included(name, place))
        included = {self._path(name, place): optional for name, optional in recipes.includes.items()}
        self.scripts.update([path], included, *map(self._expand, included))
        self.named.update(name for name, optional in included.items() if not optional and "*" not in name)
        self.overrides.update(choices[: choices.index(path)])
        targets = recipes.reached(goals)
        if program == "make":
            # make skips a target that is not phony when a file has its name.
            skippable = set(targets).intersection(recipes.lines).difference(recipes.needs.get(".PHONY", ()))
            self.overrides.update(
                self._path(target, place) for target in skippable if _EXAMINES.fullmatch(target)
            )
        self._run_lines(path, recipes.script(targets), place)

    def _included(self, name: str, place: _Place) -> str:
        return "\n".join(map(self._tree.text, self._expand(self._path(name, place))))

    def _package_script(self, call: Call, place: _Place) -> None:
        folder, name, rest = launchers.package_arguments(call.words[1:])
        place = replace(place, folder=self._path(folder, place) if folder else place.folder, script=None)
        path = posixpath.join(place.folder, "package.json")
        scripts = _package_scripts(self._tree.text(path))
        names = [each for each in scripts if fnmatchcase(each, name)] or [name]
        hooked = [f"{when}{each}" for each in names for when in ("pre", "", "post")]
        self.package_scripts.update(hooked)
        if name not in scripts and "*" not in name:
            self.named.add(path)
            if name and not call.words[0].endswith("npm"):
                self._call(replace(call, words=(name, *rest)), place)
        self._operands("npm", replace(call, words=("npm", *rest)), place)
        self._run_lines(path, [str(scripts[each]) for each in hooked if each in scripts], place)

    def _run_lines(self, path: str, lines: Iterable[str], place: _Place) -> None:
        for line in lines:
            if line not in self.texts.setdefault(path, []):
                self.texts[path].append(line)
                calls = [each for call in calls_in(line) for each in launchers.fanned_out(call)]
                self._follow(calls, _Place(place.folder, path, place.depth + 1))

    def _path(self, word: str, place: _Place) -> str:
        """A word as a path from the root. After an unknown start, such as `$HERE/`, the likeliest one."""
        starts = [place.folder]
        if UNKNOWN in word:
            word = word.rpartition(UNKNOWN)[2].lstrip("/")
            starts = [posixpath.dirname(place.script or ""), place.folder, ""]
        elif place.script:
            starts += [posixpath.dirname(place.script), ""]
        choices = [posixpath.normpath(posixpath.join(start, word)) for start in starts]
        path = next((choice for choice in choices if choice == "." or self._tree.holds(choice)), choices[0])
        return "" if path == "." else path

    def _expand(self, glob: str) -> list[str]:
        if glob in self._tree.files:
            return [glob]
        if braces := re.fullmatch(r"(.*?)\{([^{}]*)\}([^{}]*)", glob):
            return [
                path
                for choice in braces[2].split(",")
                for path in self._expand(posixpath.normpath(braces[1] + choice + braces[3]))
            ]
        if "*" not in glob:
            return [glob]
        depth = glob.count("/")
        return sorted(
            path for path in self._tree.files if path.count("/") == depth and fnmatchcase(path, glob)
        )


def _package_scripts(text: str) -> dict[str, Any]:
    try:
        scripts = json.loads(text)["scripts"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return {}
    return cast(dict[str, Any], scripts) if isinstance(scripts, dict) else {}
