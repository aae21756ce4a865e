"""Files that are part source and part exam, and how to move the exam's parts between two versions."""

import json
import posixpath
import re
import tomllib
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, cast

import tomli_w
from tree_sitter import Node

from ....sandboxes.syntax import field_of, is_remark, parse, spliced, text_of, walk
from . import rust

_Key = tuple[str, ...]
_Table = dict[str, Any]
# Given a host and a donor, the host with the donor's exam parts: the host itself when they are the same.
Transplant = Callable[[bytes, bytes], bytes]

_HAS_A_DOCSTRING = ("class_definition", "function_definition")
_BLOCK = r"\{(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})*\}"
_GRADLE = (
    rf"^[ \t]*(?:tasks\.)?(?:test|testing|checkstyle|jacoco\w*"
    rf"|(?:named|withType|getByName)[(<][^\n{{]*\b[tT]est\b[^\n{{]*)"
    rf"\s*{_BLOCK}"
    r"|^[ \t]*(?:(?:tasks\.)?test\.|gradle\.startParameter\.excluded).*"
)
# The exam's parts as patterns, and what a part that has no place yet is put in front of.
_STRETCHES: dict[str, Sequence[tuple[str, str]]] = {
    r"build\.gradle(\.kts)?": [(_GRADLE, r"\Z")],
    r"pom\.xml": [
        (
            r"<plugin>(?:(?!</plugin>)[\s\S])*?(?:surefire|failsafe|jacoco|checkstyle|pmd)(?:-maven)?-plugin"
            r"[\s\S]*?</plugin>",
            "</plugins>",
        ),
        (
            r"<(skipTests|skipITs|test|testFailureIgnore|maven\.test\.[\w.]+|surefire\.(?!version)[\w.]+)>"
            r".*?</\1>",
            "</properties>",
        ),
        (r"<testSourceDirectory>.*?</testSourceDirectory>", "</build>"),
    ],
    r"vite\.config\.\w+": [(rf"\btest\s*:\s*{_BLOCK},?", r"(?!)")],
    r"setup\.py": [(r"""["']pytest11["']\s*:\s*\[[^\]]*\],?""", r"(?!)")],
    r"go\.(mod|work)": [(r"^.*\b(?:testify|gomega|ginkgo|go-cmp|gotest\.tools)\b.*=>.*", r"\Z")],
    r"\.npmrc": [(r"^[ \t]*(?:script-shell|node-options|ignore-scripts|if-present)\b.*", r"\Z")],
    r"CMakeLists\.txt": [
        (r"(?i:\b(?:add_test|set_tests_properties|enable_testing))\s*\((?:[^()]|\([^()]*\))*\)", r"\Z")
    ],
}
_PYTHON_TOOLS = """pytest coverage tox poe mypy pyright basedpyright pyrefly ty ruff flake8 pylint black isort
    pycodestyle pydocstyle bandit vulture interrogate importlinter codespell""".split()
# Any other table under `tool`, but for the project's own, may hold a check's threshold.
_PYTHON_PACKAGERS = tuple(
    """setuptools poetry hatch pdm flit uv rye pixi maturin scikit-build meson cibuildwheel versioneer
    versioningit distutils""".split()
)
_JAVASCRIPT_RUNNERS = ("jest", "vitest", "mocha", "ava", "tap", "nyc", "c8")
_JAVASCRIPT_CHECKERS = "eslintConfig eslintIgnore prettier xo standard stylelint typeCoverage".split()
_CARGO_KEYS = (
    "test package.autotests profile.test profile.dev.debug-assertions profile.dev.overflow-checks"
    " workspace.default-members workspace.exclude lib.test lib.doctest lib.harness"
    " lints workspace.lints package.metadata.tarpaulin"
)


def transplanter(
    path: str, asked_for: Collection[str] = (), with_test_dependencies: bool = False
) -> Transplant | None:
    """None for a file that is all of one kind. A new npm script stays if a check has `asked_for` it."""
    name = posixpath.basename(path)
    if name.endswith(".rs"):
        return _on_text(
            lambda host, donor: host if rust.same_tests(donor, host) else rust.transplant(host, donor)
        )
    if name in ("pyproject.toml", "Cargo.toml", "package.json"):
        return lambda host, donor: _move_keys(name, host, donor, asked_for, with_test_dependencies)
    stretches = next((each for pattern, each in _STRETCHES.items() if re.fullmatch(pattern, name)), None)
    if name == "setup.cfg":
        tools = "|".join(_PYTHON_TOOLS)
        section = rf"^\[(?:tool:)?(?:{tools})\b.*(?:\n(?!\[).*)*\n?"
        stretches = [(section, r"\Z"), (r"^pytest11\s*=.*(?:\n[ \t]+\S.*)*", r"(?!)")]
    if stretches:
        return _on_text(lambda host, donor: _move_stretches(host, donor, stretches))
    return _move_doctests if name.endswith(".py") else None


def _on_text(move: Callable[[str, str], str]) -> Transplant:
    def transplant(host: bytes, donor: bytes) -> bytes:
        host_text, donor_text = (each.decode("utf-8-sig", errors="surrogateescape") for each in (host, donor))
        moved = move(host_text, donor_text)
        return host if moved == host_text else moved.encode(errors="surrogateescape")

    return transplant


def _move_stretches(host: str, donor: str, stretches: Sequence[tuple[str, str]]) -> str:
    for pattern, anchor in stretches:
        own = list(re.finditer(pattern, host, re.M))
        given = [found[0] for found in re.finditer(pattern, donor, re.M)]
        if [found[0].split() for found in own] == [text.split() for text in given]:
            continue
        if not own:
            places = list(re.finditer(anchor, host))
            if not places:
                return donor
            host = "\n".join([host[: places[-1].start()], *given, host[places[-1].start() :]])
            continue
        # Each takes the place of its counterpart, and those left over follow the last.
        texts = [*given[: len(own) - 1], "\n".join(given[len(own) - 1 :])]
        texts += [""] * (len(own) - len(texts))
        for found, text in reversed(list(zip(own, texts, strict=True))):
            host = host[: found.start()] + text + host[found.end() :]
    return host


def _move_keys(
    name: str, host: bytes, donor: bytes, asked_for: Collection[str], with_test_dependencies: bool
) -> bytes:
    own, given = _load(name, host), _load(name, donor) or {}
    if own is None:
        return donor
    keys = [key for table in (own, given) for key in _exam_keys(name, table)]
    keys += [("dev-dependencies",), ("devDependencies",)] if with_test_dependencies else []
    asked = {key for key in keys if key[0] == "scripts" and key[1].replace(":", "-") in asked_for}
    differing = [
        key for key in keys if _get(own, key) != _get(given, key) and (_get(given, key) or key not in asked)
    ]
    if not differing:
        return host
    for key in differing:
        _put(own, key, _get(given, key))
    return (json.dumps(own, indent=2) + "\n" if name.endswith(".json") else tomli_w.dumps(own)).encode()


def _load(name: str, content: bytes) -> _Table | None:
    try:
        text = content.decode("utf-8-sig")
        table = json.loads(text) if name.endswith(".json") else tomllib.loads(text)
    except (ValueError, RecursionError):
        return None
    return cast(_Table, table) if isinstance(table, dict) else None


def _exam_keys(name: str, table: _Table) -> Iterator[_Key]:
    if name == "pyproject.toml":
        own = str(_get(table, ("project", "name"))).lower().replace("-", "_")
        tools = (tool for tool in _children(table.get("tool")) if tool.lower().replace("-", "_") != own)
        yield from (("tool", tool) for tool in tools if not tool.startswith(_PYTHON_PACKAGERS))
        yield from [("project", "entry-points", "pytest11"), ("tool", "poetry", "plugins", "pytest11")]
        yield from [("tool", "pdm", "scripts"), ("tool", "hatch", "envs", "default", "scripts")]
    elif name == "Cargo.toml":
        yield from (tuple(key.split(".")) for key in _CARGO_KEYS.split())
        yield from (
            ("bin", target, key) for target in _children(table.get("bin")) for key in ("test", "harness")
        )
    else:
        yield from ((tool,) for tool in (*_JAVASCRIPT_RUNNERS, *_JAVASCRIPT_CHECKERS))
        yield from (("scripts", script) for script in _children(table.get("scripts")))
        for section in ("dependencies", "devDependencies", "overrides", "resolutions"):
            for runner in _JAVASCRIPT_RUNNERS:
                if re.match(r"file:|link:|npm:|\.", str(_get(table, (section, runner)))):
                    yield (section, runner)


def _children(node: Any) -> _Table:
    """A table as it is, and a list of tables by their names."""
    if isinstance(node, list):
        tables = [cast(_Table, each) for each in cast(list[Any], node) if isinstance(each, dict)]
        return {str(table.get("name")): table for table in tables}
    return cast(_Table, node) if isinstance(node, dict) else {}


def _get(node: Any, key: _Key) -> Any:
    for part in key:
        node = _children(node).get(part)
    return node


def _put(table: _Table, key: _Key, value: Any) -> None:
    for part in key[:-1]:
        if value is not None and not isinstance(table.get(part), dict | list):
            table[part] = {}
        table = _children(table.get(part))
    if value is None:
        table.pop(key[-1], None)
    else:
        table[key[-1]] = value


def _move_doctests(host: bytes, donor: bytes) -> bytes:
    if b">>>" not in donor:
        return host
    wanted = {name: node for name, node in _docstrings(donor).items() if _examples(node)}
    splices = [
        (node.start_byte, node.end_byte, wanted[name].text or b"")
        for name, node in _docstrings(host).items()
        if name in wanted and _examples(wanted[name]) != _examples(node)
    ]
    return spliced(host, splices)


def _docstrings(source: bytes) -> dict[str, Node]:
    """Of the module, its classes and its functions, by their dotted names."""
    found: dict[str, Node] = {}
    pending = [("", parse(source, "python"))]
    while pending:
        name, body = pending.pop()
        first = next((node for node in body.named_children if node.type != "comment"), None)
        if first and is_remark(first):
            found[name] = first
        for node in walk(body, lambda node: node.type not in _HAS_A_DOCSTRING):
            if node.type in _HAS_A_DOCSTRING and (inner := node.child_by_field_name("body")):
                pending.append((f"{name}.{field_of(node, 'name')}", inner))
    return found


def _examples(docstring: Node) -> list[list[str]]:
    text = text_of(docstring).rstrip("'\"")
    return [example.split() for example in re.findall(r">>>.*(?:\n[ \t]*\S.*)*", text)]
