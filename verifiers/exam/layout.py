"""Which files are tests or their data, by the habits of each language and the base's own layout."""

import posixpath
import re
from fnmatch import fnmatchcase
from functools import cache, cached_property
from typing import Literal

from . import rust
from .snapshot import Snapshot, folders_above, stem

JAVASCRIPT = r"[cm]?[jt]sx?"
CODE = re.compile(
    rf".*\.(py|pyi|pyx|{JAVASCRIPT}|vue|svelte|go|rs|java|kt|scala|groovy|clj|rb|php|cs|fs|swift|dart|exs?"
    r"|erl|hs|lua|pl|pm|t|R|jl|zig|c|cc|cpp|cxx|h|hpp|sh|bash|zsh|bats|feature)",
    re.S,
)

_SURE_NAME = re.compile(
    rf"test_.*\.(py|rb|sh|bash|c|cc|cpp|lua)|.*_test\.(go|exs|dart|clj)|.*_unittest\.\w+|.*\.(bats|feature)"
    rf"|.*\.(test|test-d|cy|e2e|e2e-spec)\.{JAVASCRIPT}|(spec|test|rails)_helper\.(rb|exs|bash)",
    re.S,
)
# `ab_test.py`, `jinja2/tests.py` and `api.spec.ts` may be source, so what they hold decides.
_LIKELY_NAME = re.compile(r"(test|.*[-_.](tests?|spec)\.|.*(Tests?|IT|Spec|Suite)\.|Test[A-Z]).*", re.S)
_HOLDS_TESTS = {
    "py": r"(?s)\A(?=.*^\s*(async )?def test)"
    r"(?=.*(^\s*assert\b|\.assert[A-Z_]|^(import|from) (pytest|unittest)))",
    JAVASCRIPT: r"""^\s*(await )?(describe|it|test|suite|Deno\.test)(\.\w+)*[(`]"""
    r"""|['"](node:)?assert(/strict)?['"]""",
    "rs": r"#\[(\w+::)*(test|rstest)\b",
    "java|kt|scala|groovy": r"^import (static )?(org\.(junit|testng|scalatest)|junit|kotlin\.test|spock)"
    r"|@Test\b",
    "rb": r"^\s*(RSpec\.)?describe\b|^\s*def test_|< \S*Test",
    "sh|bash": r"(?i)assert|\bfail|\bexit 1|^\s*(\[|test |diff )",
    "php|cs|fs|swift|c|cc|cpp|cxx|lua": r"\b(TEST\w*\(|\w*TestCase\b|[aA]ssert\w*[.(])",
}

_SURE_FOLDER = re.compile(
    r"[Tt]ests|__(tests?|mocks|fixtures|snapshots|image_snapshots)__|test[-_]?(data|suite|cases|files|fixtures)"
    r"|(unit|integration|functional|e2e|system|acceptance|regression|smoke)[-_]?tests?|.*\.(Unit)?Tests"
)
_USUAL_FOLDER = re.compile(r"[Tt]est|test[-_]?(utils?|helpers?|support)|(android|integration|jvm|common)Test")
_POSSIBLE_FOLDER = re.compile(
    r"specs?|testing|e2e|cypress|t|features|integration|checks|tests?[-_].*|.*[-_]tests?"
)
_MANIFESTS = ("package.json", "Cargo.toml", "pyproject.toml", "setup.py", "go.mod")
_EXPECTATION = re.compile(
    r"(?s).*\.(snap|ambr|snapshot)|(.*[-_./])?(golden|goldens|expected|approved)([-_./].*)?|(fixtures|snapshots)/.*"
)
_PICTURE_OR_PAGE = (".png", ".jpg", ".jpeg", ".svg", ".gif", ".webp", ".css", ".md", ".rst")
_PYTEST_SETTINGS = ("pytest.ini", "pytest.toml", "pyproject.toml", "setup.cfg", "tox.ini")


class Layout:
    """What the base holds is judged by the base alone, so that no edit can move a file out of the exam."""

    def __init__(self, base: Snapshot, now: Snapshot) -> None:
        self._base, self._now = base, now
        self._is_test_folder = cache(self._judge_folder)

    def role(self, path: str) -> Literal["test", "data"] | None:
        if any(map(self._is_test_folder, folders_above(path))) or self._is_test_file(path):
            return "test" if CODE.fullmatch(path) and "testdata/" not in path else "data"
        if _EXPECTATION.fullmatch(path) and not CODE.fullmatch(path) and not path.endswith(_PICTURE_OR_PAGE):
            return "data"
        return None

    def holds_tests(self, path: str) -> bool:
        extension = path.rpartition(".")[2]
        signs = [sign for extensions, sign in _HOLDS_TESTS.items() if re.fullmatch(extensions, extension)]
        return any(re.search(sign, self._tree_with(path).text(path), re.M) for sign in signs)

    def pytest_setting(self, name: str) -> list[str]:
        pattern = rf"(?m)^{name}\s*=\s*(\[[^\]]*\]|.*(?:\n[ \t]+\S.*)*)"
        values = [value for file in _PYTEST_SETTINGS for value in re.findall(pattern, self._base.text(file))]
        return re.findall(r"""[^\s,"'\[\]]+""", " ".join(values))

    def _tree_with(self, path: str) -> Snapshot:
        return self._base if self._base.holds(path) else self._now

    @cached_property
    def _python_files(self) -> list[str]:
        return self.pytest_setting("python_files")

    def _is_test_file(self, path: str) -> bool:
        name = posixpath.basename(path)
        if _SURE_NAME.fullmatch(name):
            return True
        if path.endswith(".rs"):
            return rust.is_only_for_tests(path, self._tree_with(path))
        likely = _LIKELY_NAME.fullmatch(name) or (
            name.endswith(".py") and any(fnmatchcase(name, glob) for glob in self._python_files)
        )
        return bool(likely) and "src/main/" not in path and self.holds_tests(path)

    def _judge_folder(self, folder: str) -> bool:
        name = posixpath.basename(folder)
        if "/src/main/" in f"/{folder}":
            return False
        if _SURE_FOLDER.fullmatch(name):
            return True
        usual = _USUAL_FOLDER.fullmatch(name)
        if usual and (self._is_at_top(folder) or not self._may_be_shipped(folder)):
            return True
        return bool(usual or _POSSIBLE_FOLDER.fullmatch(name)) and self._is_full_of_tests(folder)

    def _is_at_top(self, folder: str) -> bool:
        """Of the repository, or of one of the projects in it."""
        parent = posixpath.dirname(folder)
        return not parent or any(f"{parent}/{name}" in self._tree_with(folder).files for name in _MANIFESTS)

    def _may_be_shipped(self, folder: str) -> bool:
        """`django/test`, `lib/rack/test` and `packages/test` are parts of a product."""
        files = self._tree_with(folder).files
        parent = posixpath.dirname(folder)
        return (
            f"{parent}/__init__.py" in files
            or not {"lib", "Lib", "include"}.isdisjoint(parent.split("/"))
            or any(f"{folder}/{name}" in files for name in _MANIFESTS)
        )

    def _is_full_of_tests(self, folder: str) -> bool:
        """Tests in a test folder of its own, or beside the files that they test, show a folder of source."""
        inside = [
            path
            for path in self._tree_with(folder).files
            if path.startswith(f"{folder}/")
            and CODE.fullmatch(path)
            and not path.endswith("__init__.py")
            and not any(map(_SURE_FOLDER.fullmatch, path[len(folder) :].split("/")))
        ]
        named = r"(?s).*([-_.](test|spec)\.\w+|\.t)"
        tests = {
            path
            for path in inside
            if re.fullmatch(named, path) or _SURE_NAME.fullmatch(posixpath.basename(path))
        }
        others = {(posixpath.dirname(path), stem(path)) for path in inside if path not in tests}
        subjects = {
            (posixpath.dirname(path), re.sub(r"^test_|[-_](test|spec)$", "", stem(path))) for path in tests
        }
        enough = len(tests) * (4 if self._is_at_top(folder) else 1) > len(others)
        return enough and subjects.isdisjoint(others)
