"""The outline of a source file: its functions, its constants, its imports, and the rest."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from tree_sitter import Node

from .parsing import Language, field_of, parse, text_of, walk

CALLBACK = "<callback>"
"""The name of a function that is only handed to another."""


@dataclass(frozen=True)
class _Grammar:
    """What a language's grammar calls each part."""

    functions: tuple[str, ...]
    assignments: Mapping[str, tuple[str, str]]
    """With the fields that hold the name and the value."""
    imports: tuple[str, ...] = ()
    """Only for languages in which a missing name is found at run time."""


_NAME_AND_VALUE = ("name", "value")
_JAVASCRIPT = _Grammar(
    functions=(
        *("function_declaration", "function_expression", "arrow_function", "method_definition"),
        *("generator_function_declaration", "generator_function"),
    ),
    assignments={
        "variable_declarator": _NAME_AND_VALUE,
        "public_field_definition": _NAME_AND_VALUE,
        "field_definition": ("property", "value"),
        "assignment_expression": ("left", "right"),
        "pair": ("key", "value"),
    },
    imports=("import_statement", "export_statement", "shorthand_property_identifier"),
)
_GRAMMARS: dict[Language, _Grammar] = {
    "bash": _Grammar(
        functions=("function_definition",), assignments={"variable_assignment": _NAME_AND_VALUE}
    ),
    "python": _Grammar(
        functions=("function_definition", "lambda"),
        assignments={"assignment": ("left", "right")},
        imports=("import_statement", "import_from_statement"),
    ),
    "javascript": _JAVASCRIPT,
    "typescript": _JAVASCRIPT,
    "tsx": _JAVASCRIPT,
    "go": _Grammar(
        functions=("function_declaration", "method_declaration", "func_literal"),
        assignments=dict.fromkeys(("const_spec", "var_spec"), _NAME_AND_VALUE),
    ),
    "rust": _Grammar(
        functions=("function_item",),
        assignments=dict.fromkeys(("const_item", "static_item"), _NAME_AND_VALUE),
    ),
    "java": _Grammar(
        functions=("method_declaration", "constructor_declaration", "compact_constructor_declaration"),
        assignments={"variable_declarator": _NAME_AND_VALUE},
    ),
}
_DECLARATIONS = ("_declaration", "_definition", "_item", "_signature", "class", "module")
_LISTS_OF_NAMES = ("__all__", "__slots__")
# The tokens around a declaration, which come and go with it.
_FILLERS = frozenset("; , ( ) { } : = const declare default export let var".split())


@dataclass(frozen=True)
class Definition:
    """A function or an assignment that is not inside a function."""

    scope: tuple[str, ...]
    """The classes, types, modules and objects around it."""
    name: str
    node: Node
    code: Node | None
    """The function's body, or the value."""
    is_function: bool

    @property
    def full_name(self) -> str:
        return ".".join((*self.scope, self.name))


@dataclass(frozen=True)
class Outline:
    language: Language
    source: bytes
    root: Node
    definitions: list[Definition] = field(default_factory=list[Definition])
    imports: set[tuple[str, str]] = field(default_factory=set[tuple[str, str]])
    """Each name that is imported, exported or aliased, and where it comes from."""
    import_nodes: set[Node] = field(default_factory=set[Node])
    rest: dict[tuple[str, ...], list[str]] = field(default_factory=dict[tuple[str, ...], list[str]])
    """All other tokens, by their scope."""


def outline(source: bytes, language: Language) -> Outline:
    found = Outline(language, source, parse(source, language), rest={(): []})
    pending: list[tuple[Node, tuple[str, ...], str]] = [(found.root, (), CALLBACK)]
    while pending:
        pending += reversed(_take(found, *pending.pop()))
    return found


def _take(
    found: Outline, node: Node, scope: tuple[str, ...], given_name: str
) -> list[tuple[Node, tuple[str, ...], str]]:
    """Adds the node to the outline, or gives back its parts, each with the name that it is assigned to."""
    grammar, part = _GRAMMARS[found.language], node.child_by_field_name
    exported = part("declaration") or part("value")
    if is_remark(node) or node.type == "future_import_statement":
        return []
    if node.type in grammar.functions and node.is_named:
        receivers = [text_of(each) for each in _below(part("receiver")) if each.type == "type_identifier"]
        name = text_of(part("name")) or given_name
        found.definitions.append(Definition((*scope, *receivers[:1]), name, node, part("body"), True))
    elif node.type in grammar.imports and (not exported or exported.type == "identifier"):
        _add_import(found, node, node, part("module_name") or part("source"))
    elif node.type in grammar.assignments:
        return _take_assignment(found, node, scope)
    elif node.children and "string" not in node.type:
        inner = (*scope, name) if (name := _scope_opened_by(node)) else scope
        return [(child, inner, CALLBACK) for child in node.children]
    elif node != found.root and node.type not in _FILLERS:
        found.rest.setdefault(scope, []).append(text_of(node))
    return []


def _take_assignment(
    found: Outline, node: Node, scope: tuple[str, ...]
) -> list[tuple[Node, tuple[str, ...], str]]:
    grammar = _GRAMMARS[found.language]
    target, value = map(node.child_by_field_name, grammar.assignments[node.type])
    name = text_of(target).rpartition(".")[2]
    if not target or name in _LISTS_OF_NAMES:
        return []
    if value and grammar.imports and _is_an_alias(value):
        _add_import(found, node, target.child_by_field_name("property") or target, value)
    elif value and (value.type in grammar.functions or value.type in grammar.assignments):
        return [(value, scope, name)]
    elif value and (value.type == "object" or any(each.type in grammar.functions for each in walk(value))):
        return [(value, (*scope, name), CALLBACK)]
    elif target.type in ("attribute", "subscript", "subscript_expression") or "pattern" in target.type:
        found.rest.setdefault(scope, []).append(text_of(node))
    else:
        found.definitions.append(Definition(scope, name, node, value, False))
    return []


def _is_an_alias(value: Node) -> bool:
    required = value.child_by_field_name("object") or value
    return value.type == "identifier" or field_of(required, "function") == "require"


def _add_import(found: Outline, node: Node, names: Node, origin: Node | None) -> None:
    found.import_nodes.add(node)
    for each in walk(names, lambda each: each != origin and not each.child_by_field_name("alias")):
        if each != origin and (alias := each.child_by_field_name("alias")):
            found.imports.add((text_of(alias), f"{text_of(origin)} {text_of(each)}"))
        elif each != origin and "identifier" in each.type:
            found.imports.add((text_of(each), text_of(origin)))


def _scope_opened_by(node: Node) -> str:
    if node.type == "decorator":
        # It belongs to what it decorates.
        while node.type == "decorator" and node.next_named_sibling:
            node = node.next_named_sibling
        return field_of(node, "name")
    if node.type == "impl_item":
        return field_of(node, "type").partition("<")[0]
    return field_of(node, "name") if node.type.endswith(_DECLARATIONS) else ""


def _below(node: Node | None) -> Iterator[Node]:
    return walk(node) if node else iter(())


def is_remark(node: Node) -> bool:
    """A comment, a docstring, or another string that only stands there."""
    is_a_string = node.type == "expression_statement" and all(
        child.type in ("string", "concatenated_string") for child in node.named_children
    )
    return is_a_string or node.type.endswith("comment")


def meaning(node: Node) -> tuple[tuple[str, bytes | int | None], ...]:
    """Equal for two pieces of code that differ only in layout, comments and docstrings."""

    def has_parts(node: Node) -> bool:
        is_text = "string" in node.type or node.type == "heredoc_body"
        return bool(node.child_count) and not is_text and not is_remark(node)

    return tuple(
        (each.type, sum(not is_remark(part) for part in each.children) if has_parts(each) else each.text)
        for each in walk(node, has_parts)
        if not is_remark(each)
    )


def names_in(node: Node | None) -> set[str]:
    return {text_of(each) for each in _below(node) if "identifier" in each.type}
