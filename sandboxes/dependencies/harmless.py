"""Changes to a manifest that no install stumbles over, such as a version bump. Any other must be tried."""

import ast
import re
from collections.abc import Callable
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any, cast

from ..syntax import python_module
from .documents import JSON, TOML, Table, table_of
from .setuptools import SETUP_CFG
from .taken import UNREADABLE, matches

_PYTHON_VERSION = r"\d+(\.\d+)*([.-]?(a|b|rc|alpha|beta)\.?\d+)?(\.post\d+)?(\.dev\d+)?"
_SEMANTIC_VERSION = r"(0|[1-9]\d*)(\.(0|[1-9]\d*)){2}(-[a-z]+\d*(\.(0|[1-9]\d*))?)?"
_CHECKERS = """
    bandit basedpyright black codespell coverage deptry flake8 isort mypy pycodestyle pydocstyle pylint
    pyright pytest ruff towncrier tox ty typos vulture yapf
""".split()
_PERSON = {"name": r"\w[\w .'-]*", "email": r"(?a)[\w+-]+(\.[\w+-]+)*@[\w-]+(\.[\w-]+)+"}
_RUN_BY_AN_INSTALL = "install prepare prepublish pack dependencies pnpm"


def is_harmless(path: str, given: str, changed: str, setup: str) -> bool:
    """Whether `changed` installs if `given` does."""
    if essence := _ESSENCES.get(path.rpartition("/")[2]):
        with suppress(*UNREADABLE):
            return essence(given, setup) == essence(changed, setup)
    return False


def _is_lines(value: Any) -> bool:
    return isinstance(value, list) and all(map(_is_line, cast(list[Any], value)))


def _is_line(value: Any) -> bool:
    return isinstance(value, str) and "\n" not in value and not value.startswith(("file:", "License ::"))


def _is_links(value: Any) -> bool:
    links = table_of(value).items()
    return bool(links) and all(
        matches(r"[\w /-]{1,32}=https?://\w\S*", f"{label}={to}") for label, to in links
    )


def _is_people(value: Any) -> bool:
    if not isinstance(value, list):
        return False
    people = list(map(table_of, cast(list[Any], value)))
    return all(people) and all(
        key in _PERSON and isinstance(text, str) and re.fullmatch(_PERSON[key], text)
        for person in people
        for key, text in person.items()
    )


def _forget_description(about: Table, version: str) -> None:
    if matches(version, str(about.get("version"))) and isinstance(about["version"], str):
        about["version"] = "0.0.0"
    _forget(about, description=_is_line, keywords=_is_lines, classifiers=_is_lines)


def _forget(about: Table, **soundness: Callable[[Any], bool]) -> None:
    for key, is_sound in soundness.items():
        if is_sound(about.get(key)) and key not in about.get("dynamic", ()):
            del about[key]


def _without_empty_lists(table: Table, inside: bool = False) -> Table:
    """To an installer, a list of no dependencies is the same as no list."""
    kept: Table = {}
    for key, value in table.items():
        may_go = inside or matches(r"tool|scripts|features|.*(ependenc|require).*", key)
        if table_of(value):
            value = _without_empty_lists(value, may_go and key != "tool")
        if not (may_go and value in ([], {})):
            kept[key] = value
    return kept


def _gather_pythons(project: Table, poetry_needs: Table) -> None:
    """Poetry reads the allowed Pythons from either table, and `^3.9` is `>=3.9` for every one that exists."""
    if "requires-python" not in project and "python" in poetry_needs:
        project["requires-python"] = re.sub(r"^\^(?=3)", ">=", str(poetry_needs.pop("python")))
    if isinstance(allowed := project.get("requires-python"), str):
        project["requires-python"] = re.sub(r",<4(\.0)*$", "", allowed.replace(" ", ""))


def _pyproject(text: str, _: str) -> Table:
    table = TOML.load(text)
    if "poetry" in table_of(table.get("tool")):
        table.setdefault("project", {})
    project, tools = table_of(table.get("project")), table_of(table.get("tool"))
    _gather_pythons(project, table_of(table_of(tools.get("poetry")).get("dependencies")))
    _forget_description(project, _PYTHON_VERSION)
    _forget(project, urls=_is_links, authors=_is_people, maintainers=_is_people)
    _forget_description(table_of(tools.get("poetry")), _PYTHON_VERSION)
    scripts = table_of(project.get("scripts"))
    for name in [*scripts] if "scripts" not in project.get("dynamic", ()) else ():
        if matches(r"\w[\w.-]*=\w+(\.\w+)*:\w+", f"{name}={scripts[name]}"):
            del scripts[name]
    for name in _CHECKERS:
        tools.pop(name, None)
    return _without_empty_lists(table)


def _setup_cfg(text: str, _: str) -> Table:
    table = SETUP_CFG.syntax.load(text)
    about = table_of(table.get("metadata"))
    about |= {key: "\n".join(about[key]) for key in ("version", "description") if key in about}
    _forget_description(about, _PYTHON_VERSION)
    return {name: table[name] for name in table if not {*re.split("[:-]", name)} & {*_CHECKERS}}


def _setup_py(text: str, _: str) -> str:
    module = python_module(text)
    for node in ast.walk(module):
        match node:
            case ast.Assign([ast.Name(name)], ast.Constant(str(value))) if "version" in name.lower():
                if name.lower().strip("_") == "version" and matches(_PYTHON_VERSION, value):
                    node.value = ast.Constant("0.0.0")
            case ast.Call() if ast.unparse(node.func) in ("setup", "setuptools.setup"):
                about = {each.arg or ast.dump(each): _literal(each.value) for each in node.keywords}
                if len(about) == len(node.keywords):
                    _forget_description(about, _PYTHON_VERSION)
                    node.keywords = [ast.keyword(key, ast.Constant(repr(about[key]))) for key in about]
            case _:
                pass
    return ast.dump(module)


def _literal(node: ast.expr) -> Any:
    with suppress(ValueError):
        return ast.literal_eval(node)
    return {"code": ast.dump(node)}


def _package_json(text: str, setup: str) -> Table:
    """Of its scripts, only those count that an install or the set-up may reach."""
    table = JSON.load(text)
    _forget_description(table, _SEMANTIC_VERSION)
    scripts, reached = table_of(table.get("scripts")), dict[str, Any]()
    for _ in scripts:
        words = re.findall(r"[\w*-]+", " ".join([_RUN_BY_AN_INSTALL, setup, *map(str, reached.values())]))
        patterns = [f"{hook}{word}" for word in words if word != "*" for hook in ("", "pre", "post")]
        reached = {
            name: script
            for name, script in scripts.items()
            if any(fnmatchcase(re.split("[:.]", name)[0], pattern) for pattern in patterns)
        }
    checkers = dict.fromkeys(("jest", "eslintConfig", "prettier"))
    return _without_empty_lists(table | checkers | {"scripts": reached})


def _cargo(text: str, setup: str) -> Table:
    table = TOML.load(text)
    for holder in (table, table_of(table.get("workspace"))):
        _forget_description(table_of(holder.get("package")), _SEMANTIC_VERSION)
    features, needs = table_of(table.get("features")), table_of(table.get("dependencies"))
    optional = [name for name, spec in needs.items() if table_of(spec).get("optional")]
    known = {*features, *optional, *(f"dep:{name}" for name in optional)}
    asked_for = {"default", *re.findall(r"[\w-]+", setup)}
    for name in features.keys() - asked_for:
        if matches(r"\w[\w-]*", name) and _is_lines(features[name]) and known - {name} >= {*features[name]}:
            del features[name]
    return _without_empty_lists(table)


def _gradle(text: str, _: str) -> str:
    return re.sub(r"""(?m)^(version *=? *["']?)\d[\w.-]*""", r"\g<1>0", text)


_ESSENCES: dict[str, Callable[[str, str], object]] = {
    "pyproject.toml": _pyproject,
    "setup.cfg": _setup_cfg,
    "setup.py": _setup_py,
    "package.json": _package_json,
    "Cargo.toml": _cargo,
    **dict.fromkeys(("build.gradle", "build.gradle.kts", "gradle.properties"), _gradle),
}
