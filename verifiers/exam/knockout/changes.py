"""What changed between two outlines of a file, and what of that runs while the file is loaded."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from tree_sitter import Node

from ....sandboxes.syntax import Definition, Outline, field_of, meaning, names_in, text_of, walk
from ..files.rust import test_spans

_CONSTRUCTORS = ("__init__", "__new__", "__post_init__", "constructor")
_MAIN_GUARDS = ("__name__", "require.main", "import.meta")


@dataclass(frozen=True)
class Change:
    definition: Definition
    before: tuple[Definition, ...]
    """The base's definitions of that name."""


def changes(old: Outline, new: Outline) -> Iterator[Change]:
    """One for each function and assignment that is new or changed."""
    versions: defaultdict[str, list[Definition]] = defaultdict(list)
    for definition in old.definitions:
        versions[definition.full_name].append(definition)
    unchanged = {(each.full_name, meaning(each.node)) for each in old.definitions}
    tests = test_spans(new.source) if new.language == "rust" else []
    for each in new.definitions:
        is_a_test = any(start <= each.node.start_byte < end for start, end in tests)
        if not (is_a_test or each.node.has_error or (each.full_name, meaning(each.node)) in unchanged):
            yield Change(each, tuple(versions[each.full_name]))


def changed_elsewhere(old: Outline, new: Outline, knocked_out: Collection[str]) -> bool:
    """Whether the file changed in a way that no knock-out undoes. The names are those of any file."""
    if {each.full_name for each in old.definitions} - {each.full_name for each in new.definitions}:
        return True
    used_before, used_now = _names_used(old), _names_used(new)
    for name, _ in new.imports - old.imports:
        if name in used_before or not (name in used_now or name in knocked_out):
            return True
    for name, _ in old.imports - new.imports:
        if name in used_now or name not in used_before:
            return True
    return new.root.has_error or any(tokens != new.rest.get(scope) for scope, tokens in old.rest.items())


def _names_used(file: Outline) -> set[str]:
    nodes = walk(file.root, lambda node: node not in file.import_nodes)
    return {
        text_of(node) for node in nodes if node.type.endswith("identifier") and node not in file.import_nodes
    }


def called_as(definition: Definition) -> str:
    return definition.scope[-1] if definition.name in _CONSTRUCTORS and definition.scope else definition.name


def names_used_to_load(files: Iterable[Outline]) -> set[str]:
    """The names that loading these files may evaluate, directly or through their functions."""
    bodies: defaultdict[str, set[str]] = defaultdict(set)
    mentioned, used = set[str](), set[str]()
    for file in files:
        for function in (each for each in file.definitions if each.is_function):
            bodies[called_as(function)] |= names_in(function.code)
        for node in _run_on_load(file):
            if node.type.endswith("identifier"):
                mentioned.add(text_of(node))
            elif node.type in ("call", "call_expression", "new_expression", "decorator"):
                used |= names_in(node.named_children[0])
    # A function that is only put in a table does not run.
    used |= mentioned - bodies.keys()
    pending = list(used)
    while pending:
        fresh = bodies[pending.pop()] - used
        used |= fresh
        pending += fresh
    return used


def _run_on_load(file: Outline) -> Iterator[Node]:
    skipped = {each.code if each.is_function else each.node.named_children[0] for each in file.definitions}
    skipped |= file.import_nodes

    def runs(node: Node) -> bool:
        condition = field_of(node, "condition")
        return node not in skipped and not any(guard in condition for guard in _MAIN_GUARDS)

    return filter(runs, walk(file.root, runs))
