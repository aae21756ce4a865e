"""An image and a set-up for a repository that names neither."""

import configparser
import re
import shlex
import tomllib
from collections.abc import Callable, Collection
from typing import Any, NamedTuple, cast

Read = Callable[[str], bytes | None]


class _Language(NamedTuple):
    image: str
    manifests: tuple[str, ...]
    suffixes: tuple[str, ...]


# Official images that have bash and git. Their slim and Alpine variants do not.
_PYTHON = _Language("python:3.12", ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt"), (".py",))
_NODE = _Language("node:22", ("package.json",), (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx"))
_GO = _Language("golang:1", ("go.mod", "go.work"), (".go",))
_RUST = _Language("rust:1", ("Cargo.toml",), (".rs",))
_JAVA = _Language("maven:3-eclipse-temurin-21", ("pom.xml", "gradlew"), (".java", ".kt"))
_RUBY = _Language("ruby:3.3", ("Gemfile",), (".rb",))
_OTHER = _Language("buildpack-deps:bookworm", (), (".c", ".cc", ".cpp", ".h"))
_LANGUAGES = (_PYTHON, _NODE, _GO, _RUST, _JAVA, _RUBY, _OTHER)

_FOR_TESTS = ("test", "tests", "testing")
_REQUIREMENTS = re.compile(
    r"requirements\.txt|requirements[-_/](base|dev|tests?|testing)\.txt|(dev|tests?)[-_/]requirements\.txt"
)


def standard_image(paths: Collection[str]) -> str:
    return _language(paths).image


def standard_setup(read: Read, paths: Collection[str]) -> str | None:
    """A command that installs the tests' dependencies in the standard image. It is not for `local`."""
    language = _language(paths)
    if language is _PYTHON:
        return _python_setup(read, paths)
    choices = {
        _NODE: {
            "pnpm-lock.yaml": "corepack enable && pnpm install --frozen-lockfile",
            ".yarnrc.yml": "corepack enable && yarn install",
            "yarn.lock": "yarn install --frozen-lockfile",
            "package-lock.json": "npm ci || npm install",
            "package.json": "npm install",
        },
        # The tests of a job's base need not compile, so a failed build is no failed set-up.
        _GO: {"go.mod": "go mod download && { go test -run '^$' ./... || true; }"},
        _RUST: {"Cargo.toml": "cargo fetch && { cargo test --no-run || true; }"},
        # These two fetch their test plug-ins only when tests run.
        _JAVA: {
            "pom.xml": "mvn -B -q test || mvn -B -q dependency:go-offline",
            "gradlew": "./gradlew --no-daemon test || ./gradlew --no-daemon dependencies",
        },
        _RUBY: {"Gemfile": "bundle install"},
    }
    return next((command for path, command in choices.get(language, {}).items() if path in paths), None)


def _language(paths: Collection[str]) -> _Language:
    """The one with the most files, among those with a manifest at the root if there are any."""
    declared = [language for language in _LANGUAGES if any(name in paths for name in language.manifests)]
    counts = {
        language: sum(path.endswith(language.suffixes) for path in paths)
        for language in declared or _LANGUAGES
    }
    best = max(counts, key=counts.__getitem__)
    return best if declared or counts[best] else _OTHER


def _python_setup(read: Read, paths: Collection[str]) -> str:
    pyproject = _toml(read("pyproject.toml"))
    wanted = [part for path in sorted(paths) if _REQUIREMENTS.fullmatch(path) for part in ("-r", path)]
    groups = _for_tests(_table(pyproject, "dependency-groups"))
    wanted += [part for group in groups for part in ("--group", group)]
    plain = f"pip install {shlex.join(['pytest', *wanted])}"
    # `--group` came with pip 25.1.
    steps = ["pip install --upgrade pip", plain] if groups else [plain]
    if "setup.py" in paths or {"project", "build-system"} & pyproject.keys():
        extras = _for_tests(_table(pyproject, "project", "optional-dependencies") or _old_extras(read))
        target = shlex.quote(f".[{','.join(extras)}]" if extras else ".")
        # An application often declares its dependencies and is no installable package.
        needs = _table(pyproject, "project").get("dependencies")
        listed = [str(need) for need in cast(list[Any], needs)] if isinstance(needs, list) else []
        steps.append(f"{{ pip install -e {target} || pip install {shlex.join(['pytest', *listed])}; }}")
    return " && ".join(steps)


def _for_tests(names: Collection[str]) -> list[str]:
    return [name for name in _FOR_TESTS if name in names] or ["dev"] * ("dev" in names)


def _old_extras(read: Read) -> list[str]:
    names = re.findall(r"""["'](\w+)["']\s*:""", _text(read("setup.py")).partition("extras_require")[2])
    parser = configparser.RawConfigParser()
    try:
        parser.read_string(_text(read("setup.cfg")))
        return names + parser.options("options.extras_require")
    except configparser.Error:
        return names


def _toml(content: bytes | None) -> dict[str, Any]:
    try:
        return tomllib.loads(_text(content))
    except tomllib.TOMLDecodeError:
        return {}


def _table(document: dict[str, Any], *keys: str) -> dict[str, Any]:
    for key in keys:
        inner = document.get(key)
        document = cast(dict[str, Any], inner) if isinstance(inner, dict) else {}
    return document


def _text(content: bytes | None) -> str:
    return (content or b"").decode("utf-8-sig", errors="replace")
