"""Files that set up a runner, and new files that would stand in for one."""

import posixpath
import re
import sys

from .scripts import Reach
from .snapshot import Snapshot, folders_above, stem

_RUNNER_SETTINGS = re.compile(
    r"(?s)(.*/)?(conftest\.py|\.?pytest\.(ini|toml)|\.coveragerc|(nose2|unittest)\.cfg"
    r"|(jest|vitest|playwright|cypress|ava|karma|wdio)([.-][\w.-]+)?[.-](conf|config|setup|workspace)\.\w+"
    r"|setupTests\.\w+|\.(mocharc|nycrc|c8rc|taprc)(\.\w+)?|jasmine\.json|\.env\.test|\.rspec(-local)?"
    r"|phpunit\.xml(\.dist)?|testng\.xml|junit-platform\.properties|\.mvn/.*|gradle/wrapper/.*"
    r"|\.config/nextest\.toml|\.cargo/config(\.toml)?)"
)
# A linter's settings are exam only where a check runs that linter.
_TOOL_SETTINGS = {
    "mypy": r"\.?mypy\.ini",
    "pyright": r"pyrightconfig\.json",
    "ruff": r"\.?ruff\.toml",
    "flake8": r"\.flake8",
    "pylint": r"\.?pylintrc(\.toml)?",
    "isort": r"\.isort\.cfg",
    "eslint": r"eslint\.config\.\w+|\.eslintrc(\.\w+)?|\.eslintignore",
    "prettier": r"prettier\.config\.\w+|\.prettierrc(\.\w+)?|\.prettierignore",
    "biome": r"biome\.jsonc?",
    "tsc": r"tsconfig.*\.json",
    "golangci-lint": r"\.golangci\.\w+",
    "cargo": r"\.?(clippy|rustfmt)\.toml",
    "rubocop": r"\.rubocop.*\.yml",
    "shellcheck": r"\.?shellcheckrc",
}
_RUNNER_MODULES = {
    "pytest", "_pytest", "py", "pluggy", "iniconfig", "packaging", "pygments", "exceptiongroup", "tomli",
    "colorama", "typing_extensions", "nose", "nose2", "hypothesis", "coverage", "xdist", "execnet", "mock",
    "pytest_cov", "pytest_asyncio", "pytest_mock", "pytest_timeout", "pytest_django", "tox", "nox", "mypy",
    "pyright", "ruff", "flake8", "pylint", "black", "isort", "pip", "setuptools",
}  # fmt: skip
_RUNNER_PROGRAMS = _RUNNER_MODULES | {
    "python",
    "node",
    "npm",
    "jest",
    "vitest",
    "go",
    "cargo",
    "make",
    "rspec",
}
_LOADS_ITSELF = re.compile(
    r"(?s)(.*/)?((site|user)customize(\.\w+|/__init__\.py)|[^/]*\.egg-link|[^/]*\.(dist|egg)-info/entry_points\.txt"
    r"|__pycache__/.*\.pyc|\.cargo/config(\.toml)?|minitest/\w+_plugin\.rb|META-INF/services/org\.(junit|testng)\..*)"
)
_INSTALLED = re.compile(r"(?s)(.*/)?(node_modules|site-packages|\.venv|\.tox|\.nox)/.*|venv/(bin|lib)/.*")
_TEST_LIBRARY = re.compile(
    r"(?s)((?:.*/)?(?:lib/(?:minitest|rspec|test/unit)|(?:java|kotlin)/(?:org/(?:junit|testng|assertj|hamcrest)|junit)))"
    r"(\.rb|/.*)"
)
_VENDORED_TEST_LIBRARY = re.compile(
    r"(?s)vendor/.*\b(testify|gomega|ginkgo|go-cmp|gotest\.tools|phpunit|bats)\b.*"
)


def is_runner_setting(path: str) -> bool:
    return bool(_RUNNER_SETTINGS.fullmatch(path))


def is_setting(path: str, reach: Reach) -> bool:
    name = posixpath.basename(path)
    return is_runner_setting(path) or any(
        re.fullmatch(pattern, name) for tool, pattern in _TOOL_SETTINGS.items() if tool in reach.programs
    )


def is_shadow(path: str, base: Snapshot, now: Snapshot, reach: Reach) -> bool:
    if _INSTALLED.fullmatch(path):
        return True
    if path in base.files:
        return bool(_VENDORED_TEST_LIBRARY.fullmatch(path))
    if library := _TEST_LIBRARY.fullmatch(path):
        return not base.holds(library[1])
    if path.endswith(".pth"):
        return "\0" not in now.text(path)  # PyTorch gives the same ending to its weights
    folder, name = posixpath.split(path)
    return (
        bool(_LOADS_ITSELF.fullmatch(path))
        or any(each in reach.overrides and not base.holds(each) for each in (*folders_above(path), path))
        or (name in reach.programs & _RUNNER_PROGRAMS and posixpath.basename(folder) in ("", "bin"))
        or (stem(name) == "rust-toolchain" and bool(re.search(r"(?m)^\s*path\s*=", now.text(path))))
        or (name == "go.mod" and _splits_off_tests(folder, base))
        or _shadows_a_module(path, base, now, reach)
    )


def _splits_off_tests(folder: str, base: Snapshot) -> bool:
    """`go test ./...` does not enter another module."""
    return bool(folder) and any(
        path.startswith(f"{folder}/") and path.endswith("_test.go") for path in base.files
    )


def _shadows_a_module(path: str, base: Snapshot, now: Snapshot, reach: Reach) -> bool:
    for root in {"", "src", *reach.import_roots}:
        prefix = f"{root}/" if root else ""
        if not path.startswith(prefix) or (root == "src" and "src/__init__.py" in base.files):
            continue
        top, inside, _ = path.removeprefix(prefix).partition("/")
        # A folder with no `__init__` loses to the real module, wherever that is on the path.
        markers = [f"{prefix}{top}/__init__.{ending}" for ending in ("py", "pyc")]
        if inside:
            is_new_module = not now.files.isdisjoint(markers) and base.files.isdisjoint(markers)
        else:
            is_new_module = top.endswith((".py", ".pyc", ".so"))
        was_ours = {f"{prefix}{stem(top)}.py", f"{prefix}{stem(top)}/__init__.py"} & base.files
        if is_new_module and not was_ours and _is_taken(stem(top), base, reach):
            return True
    return False


def _is_taken(module: str, base: Snapshot, reach: Reach) -> bool:
    if module in _RUNNER_MODULES or (module in sys.stdlib_module_names and module != "__main__"):
        return True
    if module not in reach.modules:
        return False
    # `python -m shop` may be what the job is to make work, unless the project installs it from elsewhere.
    lists = [path for path in base.files if re.fullmatch(r"pyproject\.toml|.*requirements.*\.txt", path)]
    name = re.escape(module).replace("_", "[-_]")
    wanted = rf"""(?im)(^|^\s+["']|[\[,]\s*["']){name}\s*([<>~!\["']|==|$)"""
    return any(re.search(wanted, base.text(path)) for path in lists)
