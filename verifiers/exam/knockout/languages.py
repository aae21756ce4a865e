"""For each language, the code that takes the place of a function or a value.

It goes in front of the old code, under a condition, so that every import and variable is still used and the
file still compiles. A test that only calls the function must survive it, and one that looks at the result
must not.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from tree_sitter import Node

from ....sandboxes.syntax import Definition, Language, field_of, language_of, text_of, walk

Way = Literal["blank", "opposite", "forced"]
"""Give back a blank result; the same with the opposite truth value; or, for a type that has no blank, do
something that a bare call may fail on."""

ON = "<on>"
"""Stands in the code for the condition, which the control sets to false."""


@dataclass(frozen=True)
class Dialect:
    stand_in: Callable[[Definition, Way], str | None]
    """The statement that leaves a function at once, or None to keep it whole."""
    fail: str
    """A statement that raises an error."""
    value: Callable[[Way, str | None], str] | None = None
    """An expression that takes the place of `<old>`, with the given code if there is any. Only a language
    without static types has one."""
    conditions: tuple[str, str] = ("true", "false")

    @property
    def is_compiled(self) -> bool:
        """A test that names what is missing does not even start."""
        return self.value is None


def _statements(definition: Definition) -> list[Node]:
    return definition.code.named_children if definition.code else []


def _own_nodes(definition: Definition, *types: str) -> list[Node]:
    """Those in its body, and not in a function inside it."""
    inner = ("function", "lambda", "method_definition")
    nodes = (
        walk(definition.code, lambda n: not any(word in n.type for word in inner)) if definition.code else ()
    )
    return [node for node in nodes if node.type in types]


def is_constructor(definition: Definition) -> bool:
    """A test of any other member of its type calls it first."""
    if "constructor" in definition.node.type or definition.name == "constructor":
        return True
    result = field_of(definition.node, "return_type") or field_of(definition.node, "type")
    is_static = "static" in text_of(definition.node.children[0]) or (
        definition.node.type == "function_item"
        and not re.match(r"\([^,:]*\bself\b", field_of(definition.node, "parameters"))
    )
    return is_static and result.partition("<")[0] in ("Self", *definition.scope[-1:])


# Python. Each is one expression that needs no import, and works whatever names the code around it has taken.
# The blank equals only its like, so that `f(1) == f(1)` survives it, and it is neither true nor false.

_BUILTINS = '__import__("builtins")'
_PYTHON_BLANK = (
    f'{_BUILTINS}.type("KnockedOut", (), {{"__eq__": lambda _, it: it.__class__.__name__ == "KnockedOut",'
    ' "__hash__": lambda _: 0, "__bool__": lambda _: "has no truth value"})()'
)
# Python itself checks what these give back, and a bare call must not fail on that.
_SPECIAL_METHODS = {
    **dict.fromkeys(("__init__", "__post_init__", "__init_subclass__", "__exit__", "__aexit__"), "return"),
    **dict.fromkeys(("__str__", "__repr__", "__format__", "__fspath__"), 'return "<knocked out>"'),
    **dict.fromkeys(("__len__", "__hash__", "__int__", "__index__"), "return 987653"),
    "__iter__": f"return {_BUILTINS}.iter([{_PYTHON_BLANK}])",
    "__next__": f"raise {_BUILTINS}.StopIteration",
    "__anext__": f"raise {_BUILTINS}.StopAsyncIteration",
    "__getattr__": f"raise {_BUILTINS}.AttributeError",
}


def _python(function: Definition, _: Way) -> str:
    if _own_nodes(function, "yield"):
        return f"if {ON}: yield {_PYTHON_BLANK}; return"
    return f"if {ON}: {_SPECIAL_METHODS.get(function.name, f'return {_PYTHON_BLANK}')}"


_PYTHON = Dialect(
    _python,
    fail=f'if {ON}: raise {_BUILTINS}.type("KnockedOut", ({_BUILTINS}.Exception,), {{}})("knocked out")',
    value=lambda _, code: f"(({code or _PYTHON_BLANK}) if {ON} else (<old>))",
    conditions=("True", "False"),
)


# JavaScript and TypeScript. `never` fits every type, and changes none that is inferred.


def _script(cast: str) -> Dialect:
    def blank(way: Way) -> str:
        return '""' if way == "opposite" else '"knocked out"'

    def stand_in(function: Definition, way: Way) -> str:
        gives_a_value = any(node.named_children for node in _own_nodes(function, "return_statement"))
        # The type of a function that only throws is `never`, which a bare `return` would turn into `void`.
        gives_a_value |= any(node.type == "throw_statement" for node in _statements(function))
        result = re.sub(r"[:\s]|Promise<|>", "", field_of(function.node, "return_type"))
        needs_one = result not in ("", "void")
        return f"if ({ON}) return {blank(way)}{cast};" if gives_a_value or needs_one else f"if ({ON}) return;"

    return Dialect(
        stand_in,
        fail=f'if ({ON}) throw new Error("knocked out");',
        value=lambda way, code: f"({ON} ? ({code or blank(way)}){cast} : (<old>))",
        # TypeScript would take the code after `if (true)` for unreachable.
        conditions=("[].length === 0", "[].length === 1"),
    )


# Go has a zero value for every type.


def _go(function: Definition, way: Way) -> str:
    result = function.node.child_by_field_name("result")
    types = [text_of(result)] if result else []
    if result and result.type == "parameter_list":
        types = [
            field_of(each, "type")
            for each in result.named_children
            if each.type == "parameter_declaration"
            for _ in each.children_by_field_name("name") or [each]
        ]
    variables, values = "", list[str]()
    for index, type_ in enumerate(types):
        variables += f"var blank{index} {type_.removeprefix('*')}; "
        sign = "&" if type_.startswith("*") else "!" if (type_, way) == ("bool", "opposite") else ""
        values.append(f"{sign}blank{index}")
    return f"if {ON} {{ {variables}return {', '.join(values)} }};"


# Rust. The compiler picks the first trait that fits the result: its default, `Ok` of a default, or nothing.

_RUST_BLANK = """struct Knocked<T>(Option<T>);
trait Plain<T> { fn blank(&self) -> Option<T>; }
impl<T: Default> Plain<T> for &&Knocked<T> { fn blank(&self) -> Option<T> { Some(T::default()) } }
type Fallible<T, E> = core::result::Result<T, E>;
trait Wrapped<T> { fn blank(&self) -> Option<T>; }
impl<T: Default, E> Wrapped<Fallible<T, E>> for &Knocked<Fallible<T, E>> {
fn blank(&self) -> Option<Fallible<T, E>> { Some(Fallible::Ok(T::default())) } }
trait Opaque<T> { fn blank(&self) -> Option<T> { None } }
impl<T> Opaque<T> for Knocked<T> {}
if let Some(knocked_out) = (&&&Knocked::<<result>>(None)).blank() { return knocked_out; }""".replace(
    "\n", " "
)
_RUST_NUMBER = r"[iu](?:8|16|32|64|128|size)"
_RUST_HAS_A_DEFAULT = re.compile(
    rf"{_RUST_NUMBER}|f32|f64|bool|char|String|&('\w+ )?(str|\[.*\])|(Vec|Option)<.*"
)
_RUST_QUIET = "#[allow(warnings, unused, clippy::all)]"
_RUST_PANIC = f'{_RUST_QUIET} if {ON} {{ panic!("knocked out"); }}'


def _rust(function: Definition, way: Way) -> str | None:
    leave = _rust_return(function, way)
    blank = f"{_RUST_QUIET} if {ON} {{ {leave} }}" if leave else ""
    if way == "forced" and (not leave or "blank()" in leave) and not _is_const(function):
        inputs = " ".join(f"{_RUST_QUIET} {statement}" for statement in _rust_blank_inputs(function))
        return f"{blank} {inputs or _RUST_PANIC}"
    return blank or None


def _rust_return(function: Definition, way: Way) -> str | None:
    result, parameters = field_of(function.node, "return_type"), field_of(function.node, "parameters")
    if not result:
        return "return;"
    if result == "bool":
        return "return true;" if way == "opposite" else "return false;"
    if re.fullmatch(_RUST_NUMBER, result):
        return "return 0;"
    receiver = re.match(r"\(\s*(?:mut |(&mut ))?self\b", parameters)
    if receiver and result == f"{receiver[1] or ''}Self":
        return "return self;"
    cannot_be_made = _is_const(function) or re.search(r"\bimpl\b|^!$", result)
    return None if cannot_be_made else _RUST_BLANK.replace("<result>", result)


def _rust_blank_inputs(function: Definition) -> Iterator[str]:
    """A result that cannot be made is worked out from blank arguments."""
    parameters = function.node.child_by_field_name("parameters")
    for parameter in parameters.named_children if parameters else ():
        name, type_ = (field_of(parameter, part) for part in ("pattern", "type"))
        if name.isidentifier() and name != "_" and _RUST_HAS_A_DEFAULT.fullmatch(type_):
            value = f"if {ON} {{ Default::default() }} else {{ {name} }}"
            is_mutable = text_of(parameter).startswith("mut ")
            yield f"{{ {name} = {value}; }}" if is_mutable else f"let {name}: {type_} = {value};"


def _is_const(function: Definition) -> bool:
    return "const" in text_of(function.node).partition("fn ")[0].split()


# Java. `null` is the last resort, since a test that only uses the result fails on it.

_JAVA_BLANKS = {
    "void": "",
    **dict.fromkeys(("byte", "short", "char", "int", "Byte", "Short", "Character", "Integer"), "0"),
    **dict.fromkeys(("long", "Long"), "0L"),
    **dict.fromkeys(("float", "Float"), "0F"),
    **dict.fromkeys(("double", "Double"), "0D"),
    **dict.fromkeys(("String", "CharSequence", "Object"), '"knocked out"'),
    **dict.fromkeys(("List", "Collection", "Iterable"), "new java.util.ArrayList<>()"),
    "Set": "new java.util.HashSet<>()",
    "Map": "new java.util.HashMap<>()",
    "Optional": "java.util.Optional.empty()",
    "Stream": "java.util.stream.Stream.empty()",
}


def _java(function: Definition, way: Way) -> str | None:
    result = field_of(function.node, "type").partition("<")[0].removeprefix("java.util.")
    if result in ("boolean", "Boolean"):
        return f"if ({ON}) return {'true' if way == 'opposite' else 'false'};"
    blank = _JAVA_BLANKS.get(result, "null" if way == "forced" else None)
    return None if blank is None else f"if ({ON}) return {blank};"


DIALECTS: dict[Language, Dialect] = {
    "python": _PYTHON,
    "javascript": _script(""),
    "typescript": _script(" as never"),
    "tsx": _script(" as never"),
    "go": Dialect(_go, fail=f'if {ON} {{ panic("knocked out") }};'),
    "rust": Dialect(_rust, fail=_RUST_PANIC),
    "java": Dialect(_java, fail=f'if ({ON}) throw new IllegalStateException("knocked out");'),
}


def can_be_knocked_out(path: str) -> bool:
    """Any other file can only be reverted."""
    return language_of(path) in DIALECTS
