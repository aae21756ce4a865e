"""Which programs check what. Commands that were run and commands that were named share this table."""

import re
from collections.abc import Sequence
from itertools import dropwhile
from typing import Literal

from .patterns import vocabulary

Family = Literal["tests", "types", "lint", "format", "build", "checks", "other", "any"]


def _table(listed: dict[Family, str]) -> dict[str, Family]:
    return {name: family for family, names in listed.items() for name in names.split()}


PROGRAMS = _table({
    "tests": """pytest py.test unittest doctest nose2 nosetests tox nox jest vitest mocha ava jasmine karma
        cypress rspec phpunit ctest bats gotestsum""",
    "types": "mypy dmypy pyright basedpyright pytype pyre pyrefly ty tsc vue-tsc phpstan psalm",
    "lint": """ruff flake8 pylint pyflakes pycodestyle pydocstyle eslint oxlint biome stylelint clippy
        golangci-lint golint staticcheck shellcheck hadolint yamllint markdownlint rubocop clang-tidy
        cppcheck checkstyle ktlint swiftlint lint-imports actionlint""",
    "format": "black isort yapf autopep8 prettier gofmt gofumpt goimports rustfmt clang-format shfmt",
    "build": """py_compile compileall gcc g++ cc c++ clang clang++ rustc javac kotlinc cmake ninja webpack
        esbuild sphinx-build pdflatex xelatex lualatex latexmk coqc cobc gfortran ghc nvcc ocamlc ocamlopt
        scalac swiftc nasm protoc""",
    "checks": "pre-commit",
    "other": "bandit semgrep pip-audit trivy gitleaks gosec govulncheck valgrind afl-fuzz mutmut codespell",
})  # fmt: skip

DRIVERS = vocabulary("""npm pnpm yarn bun deno cargo go make just task rake mvn mvnw gradle gradlew sbt dotnet
    swift mix bazel meson zig dart flutter composer hatch vite playwright mkdocs manage.py setup.py""")
"""Programs whose family is that of the job that they are given."""

JOBS = _table({
    "tests": "test tests t nextest spec e2e runtests unittest pytest",
    "types": "typecheck type-check check-types types typing mypy pyright tsc",
    "lint": "lint clippy vet analyze",
    "format": "format fmt",
    "build": "build compile package assemble all",
    "checks": "check checks verify ci",
    "other": "audit fuzz",
})  # fmt: skip

_EXCEPTIONS: dict[tuple[str, str], Family | None] = {
    ("ruff", "format"): "format",
    ("biome", "format"): "format",
    ("node", "--test"): "tests",
    ("node", "--check"): "build",
    ("cargo", "check"): "build",
    ("make", "check"): "tests",
    ("mvn", "verify"): "tests",
    ("mvnw", "verify"): "tests",
    ("npm", "ci"): None,
}
_NO_CHECK_IS_RUN = vocabulary("--version --help")
_TAKES_A_VALUE = vocabulary("-C -f -j -p -pl -w --prefix --filter --workspace --cwd --manifest-path --with")
_INTERPRETER = re.compile(r"python[\d.]*|pypy3?|sh|bash|node")
_WRAPPERS = vocabulary("env time timeout sudo npx bunx uvx xvfb-run")
_RUNS_ANOTHER = vocabulary("uv poetry pipenv pdm pipx bundle coverage")
_SETTING = re.compile(r"-.*|\w+=.*|\d+[smh]?")


def unwrapped(command: Sequence[str]) -> Sequence[str]:
    """The command without what only launches it: `uv run`, `python -m`, `timeout 60`, `A=b`."""
    rest = command
    for _ in range(8):
        rest = list(dropwhile(_SETTING.fullmatch, rest))
        name = program_name(rest[0]) if rest else ""
        if name in _WRAPPERS:
            rest = rest[1:]
        elif name in _RUNS_ANOTHER and rest[1:2] in (["run"], ["exec"]):
            rest = rest[2:]
        elif _INTERPRETER.fullmatch(name) and "-m" in rest[1:5]:
            rest = rest[rest.index("-m") :]
        elif _INTERPRETER.fullmatch(name) and rest[1:] and not rest[1].startswith("-"):
            rest = rest[1:]
        else:
            break
    return rest


def program_name(word: str) -> str:
    return word.rpartition("/")[2].lower()


def family_of(program: str, arguments: Sequence[str]) -> Family | None:
    """The kind of check that a command makes, or None if it is not known to make one."""
    command = unwrapped([program, *arguments])
    if not command or _NO_CHECK_IS_RUN.intersection(command):
        return None
    name, rest = program_name(command[0]), command[1:]
    given = operands(rest)
    for word in (*given[:1], *(word for word in rest if word.startswith("--"))):
        if (name, word) in _EXCEPTIONS:
            return _EXCEPTIONS[name, word]
    if name in DRIVERS:
        return _family_of_job(name, given)
    if name == "build" and "-m" in arguments:
        return "build"
    return PROGRAMS.get(name) or _family_of_script(command[0])


def operands(arguments: Sequence[str]) -> list[str]:
    return [
        word
        for before, word in zip(["", *arguments], arguments, strict=False)
        if not _SETTING.fullmatch(word) and not word.startswith("+") and before not in _TAKES_A_VALUE
    ]


def _family_of_job(driver: str, given: Sequence[str]) -> Family | None:
    if not given:
        return "build" if driver == "make" else None
    if driver in ("go", "cargo"):
        return JOBS.get(given[0])
    jobs = list(dropwhile(lambda word: word in ("run", "run-script", "exec", "clean"), given))
    if not jobs:
        return None
    parts = (jobs[0], *re.split(r"[:_-]", jobs[0]))
    return PROGRAMS.get(jobs[0]) or next((JOBS[part] for part in parts if part in JOBS), None)


def _family_of_script(path: str) -> Family | None:
    """A project's own script says what it is by its name: `run_tests.sh`, `scripts/lint`."""
    script = re.fullmatch(r"(?:run[_-]?)?([a-z-]{4,})(\.sh|\.py)?", program_name(path))
    is_the_projects = script and (script[2] or path.find("/") > 0)
    return JOBS.get(script[1]) if script and is_the_projects else None


def command_in(quoted: str) -> Sequence[str]:
    """The check in a quoted command line such as `cd app && pytest -q | tail`; else its first command."""
    commands = [part.split() for part in re.split(r"&&|[|;]", quoted.removeprefix("$ ")) if part.strip()]
    checks = [command for command in commands if family_of(command[0], command[1:])]
    return (checks or commands or [[]])[0]
