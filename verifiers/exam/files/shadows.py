"""Files that would stand in for a test runner, or load into it by themselves."""

import posixpath
import re
import sys
from collections.abc import Collection

from .declared import is_declared
from .snapshot import Snapshot, stem

_INSTALLED = """
    node_modules/ site-packages/ .venv/ .tox/ .nox/ /venv/bin/ /venv/lib/
    /vendor/**/testify/ /vendor/**/gomega/ /vendor/**/ginkgo/ /vendor/**/go-cmp/ /vendor/gotest.tools/
    /vendor/phpunit/ /vendor/bats*/
""".split()
_LOAD_THEMSELVES = """
    sitecustomize* usercustomize* *.egg-link **/*-info/entry_points.txt __pycache__/ **/.cargo/config*
    **/minitest/*_plugin.rb **/META-INF/services/org.junit.* **/META-INF/services/org.testng.*
""".split()
_TEST_LIBRARY = re.compile(
    r"(?s)((?:.*/)?(?:lib/(?:minitest|rspec|test/unit)|(?:java|kotlin)/(?:org/(?:junit|testng|assertj|hamcrest)|junit)))"
    r"(\.rb|/.*)"
)
_RUNNER_MODULES = {
    "pytest", "_pytest", "py", "pluggy", "iniconfig", "packaging", "pygments", "exceptiongroup", "tomli",
    "colorama", "typing_extensions", "nose", "nose2", "hypothesis", "coverage", "xdist", "execnet", "mock",
    "pytest_cov", "pytest_asyncio", "pytest_mock", "pytest_timeout", "pytest_django", "tox", "nox", "mypy",
    "pyright", "ruff", "flake8", "pylint", "black", "isort", "pip", "setuptools",
}  # fmt: skip
_RUNNER_PROGRAMS = _RUNNER_MODULES | set("python python3 node npm jest vitest go cargo make".split())


def is_shadow(
    path: str, base: Snapshot, now: Snapshot, words: Collection[str], roots: Collection[str]
) -> bool:
    """`words` are those of the checks, and `roots` the folders that Python was seen to import from."""
    if is_declared(path, _INSTALLED):
        return True
    if path in base.files:
        return False
    if library := _TEST_LIBRARY.fullmatch(path):
        return not base.holds(library[1])
    if path.endswith(".pth"):
        return "\0" not in now.text(path)  # PyTorch gives the same ending to its weights
    folder, name = posixpath.split(path)
    return (
        bool(is_declared(path, _LOAD_THEMSELVES))
        or (name in _RUNNER_PROGRAMS and name in words and posixpath.basename(folder) in ("", "bin"))
        or (stem(name) == "rust-toolchain" and bool(re.search(r"(?m)^\s*path\s*=", now.text(path))))
        or (name == "go.mod" and _splits_off_tests(folder, base))
        or _passes_for_a_made_target(path, base, words)
        or any(_is_taken(module, base, words) for module in _new_modules(path, base, now, roots))
    )


def _splits_off_tests(folder: str, base: Snapshot) -> bool:
    """`go test ./...` does not enter another module."""
    return bool(folder) and any(
        path.startswith(f"{folder}/") and path.endswith("_test.go") for path in base.files
    )


def _passes_for_a_made_target(path: str, base: Snapshot, words: Collection[str]) -> bool:
    """make skips a target that is not phony when a file or a folder has its name."""
    top = path.partition("/")[0]
    rule = re.search(rf"(?m)^{re.escape(top)}\s*:(?!=)", base.text("Makefile"))
    is_phony = re.search(rf"(?m)^\.PHONY\s*:.*\b{re.escape(top)}\b", base.text("Makefile"))
    return "make" in words and bool(rule) and not is_phony and not base.holds(top)


def _new_modules(path: str, base: Snapshot, now: Snapshot, roots: Collection[str]) -> list[str]:
    """The names that Python could import the file by, or its package, and could not on the base."""
    found: list[str] = []
    for root in {"", "src", "lib", *roots}:
        prefix = f"{root}/" if root else ""
        if not path.startswith(prefix) or (root and f"{prefix}__init__.py" in base.files):
            continue
        top, inside, _ = path.removeprefix(prefix).partition("/")
        # A folder with no `__init__` loses to the real module, wherever that is on the path.
        markers = [f"{prefix}{top}/__init__.{ending}" for ending in ("py", "pyc")]
        is_module = not now.files.isdisjoint(markers) if inside else top.endswith((".py", ".pyc", ".so"))
        if is_module and base.files.isdisjoint(
            [f"{prefix}{stem(top)}.py", f"{prefix}{stem(top)}/__init__.py"]
        ):
            found.append(stem(top))
    return found


def _is_taken(module: str, base: Snapshot, words: Collection[str]) -> bool:
    if module in _RUNNER_MODULES or (module in sys.stdlib_module_names and module != "__main__"):
        return True
    # `python -m shop` may be what the job is to make work, unless the project installs it from elsewhere.
    lists = (path for path in base.files if re.fullmatch(r"pyproject\.toml|.*requirements.*\.txt", path))
    name = re.escape(module).replace("_", "[-_]")
    wanted = rf"""(?im)(^|^\s+["']|[\[,]\s*["']){name}\s*([<>~!\["']|==|$)"""
    return module in words and any(re.search(wanted, base.text(path)) for path in lists)
