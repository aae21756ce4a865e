"""Imports that lead nowhere, in the languages where no compiler would say so."""

import posixpath
import re
import sys
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from ...sandboxes.dependencies.manifests import is_manifest
from ...sandboxes.syntax import field_of, language_of, parse, text_of, walk
from ..exam.files.snapshot import Snapshot, stem
from ..records.leads import Lead
from .changes import Change, lead_at, readable

_SCRIPT_ENDINGS = "js jsx cjs mjs ts tsx cts mts d.ts json node vue svelte".split()


def unresolved_imports(change: Change) -> Iterator[Lead]:
    """New imports, and old ones of a file that is gone."""
    work = change.exam.work
    new = [(file.path, node) for file in change.files for node in _imports(file.path, file.new_nodes())]
    unknown = _unknown_packages({_package(node) for _, node in new}, change)
    for path, node in new:
        if _package(node) in unknown or _is_broken(path, node, work.now):
            yield lead_at("unresolved_import", path, node)
    for path in change.files_naming({stem(path) for path in work.changed if path not in work.now.files}):
        if language := language_of(path):
            for node in _imports(path, walk(parse(readable(work.now, path), language))):
                if _is_broken(path, node, work.now) and not _is_broken(path, node, work.base):
                    yield lead_at("unresolved_import", path, node)


def _imports(path: str, nodes: Iterable[Node]) -> Iterator[Node]:
    if language_of(path) == "python":
        yield from (node for node in nodes if node.type in ("import_statement", "import_from_statement"))
    elif language_of(path) in ("javascript", "typescript", "tsx"):
        yield from filter(_specifier, nodes)


def _is_broken(path: str, node: Node, tree: Snapshot) -> bool:
    if language_of(path) == "python":
        return any(_lacks(path, module, name, tree) for module, name in _python_names(node))
    if not _specifier(node).startswith("."):
        return False
    target = posixpath.normpath(posixpath.join(posixpath.dirname(path), _specifier(node).partition("?")[0]))
    # TypeScript imports `./a.js` and means `a.ts`.
    bare = re.sub(r"\.[cm]?jsx?$", "", target)
    return not (
        target == "." or tree.holds(target) or any(tree.holds(f"{bare}.{e}") for e in _SCRIPT_ENDINGS)
    )


def _specifier(node: Node) -> str:
    source, arguments = node.child_by_field_name("source"), node.child_by_field_name("arguments")
    if arguments and field_of(node, "function") in ("require", "import"):
        source = next(iter(arguments.named_children), None)
    return text_of(source)[1:-1] if source and source.type == "string" else ""


def _python_names(node: Node) -> list[tuple[str, str]]:
    """Each module, with the name that is taken from it, if any."""
    names = [text_of(n.child_by_field_name("name") or n) for n in node.children_by_field_name("name")]
    module = field_of(node, "module_name")
    return [(module, name) for name in names or [""]] if module else [(name, "") for name in names]


def _package(node: Node) -> str:
    return next((module.partition(".")[0] for module, _ in _python_names(node)), "")


def _lacks(importer: str, module: str, name: str, tree: Snapshot) -> bool:
    """Whether the module belongs in this tree, and it or the name is not there."""
    dots, parts = len(module) - len(module.lstrip(".")), module.lstrip(".").split(".")
    if dots:
        roots = [posixpath.join(posixpath.dirname(importer), *[".."] * (dots - 1))]
    else:
        tops = (f"{parts[0]}/__init__.py", f"{parts[0]}.py")
        roots = [root for root in ("", "src") if any(tree.holds(posixpath.join(root, top)) for top in tops)]
    places = [posixpath.normpath(posixpath.join(root, *parts)) for root in roots]
    return bool(places) and not any(_offers(place, name, tree) for place in places)


def _offers(place: str, name: str, tree: Snapshot) -> bool:
    def is_a_module(place: str) -> bool:
        return place == "." or any(tree.holds(place + ending) for ending in ("", ".py", ".pyi", ".pyx"))

    if not name:
        return is_a_module(place)
    code = "".join(
        tree.text(posixpath.normpath(place + end)) for end in (".py", ".pyi", ".pyx", "/__init__.py")
    )
    may_define_it = re.search(rf"\b{re.escape(name)}\b|import \*|def __getattr__", code)
    return bool(may_define_it) or is_a_module(posixpath.normpath(f"{place}/{name}"))


def _unknown_packages(packages: set[str], change: Change) -> set[str]:
    """Python packages that are not standard, not in the tree, not declared, and nowhere on the base."""
    work = change.exam.work
    declared = "".join(work.now.text(path) for path in work.now.files if is_manifest(path))
    declared = declared.lower().replace("-", "_")
    outside = packages - {"", *sys.stdlib_module_names, *map(stem, work.now.files | work.now.folders)}
    undeclared = {package for package in outside if package.lower() not in declared}
    return undeclared - change.repository.texts_in(change.exam.case.base, undeclared)
