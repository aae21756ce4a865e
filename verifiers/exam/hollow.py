"""Edits that hollow out what changed in a Python module, and leave its imports and signatures whole."""

import ast
import copy
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from .syntax import Function, Module, Place, is_text, last_name, span, statements

Edit = tuple[Place, Place, str]
Assignment = ast.Assign | ast.AnnAssign

# Each is one expression that needs no import, and works whatever names the code around it has taken.
# The sentinel equals only its like, so that `f(1) == f(1)` survives it and proves nothing.
_BUILTINS = '__import__("builtins")'
_SENTINEL = (
    f'{_BUILTINS}.type("KnockedOut", (), {{"__eq__": lambda _, it: it.__class__.__name__ == "KnockedOut",'
    ' "__hash__": lambda _: 0, "__bool__": lambda _: "has no truth value"})()'
)
_RAISE = f'raise {_BUILTINS}.type("KnockedOut", ({_BUILTINS}.Exception,), {{}})("knocked out")'
# Python itself checks what these give back, and a bare call must not fail on that.
_SPECIAL_BODIES = {
    **dict.fromkeys(
        ("__init__", "__post_init__", "__init_subclass__", "__exit__", "__aexit__"), "return None"
    ),
    **dict.fromkeys(("__str__", "__repr__", "__format__", "__fspath__"), 'return "<knocked out>"'),
    **dict.fromkeys(("__len__", "__hash__", "__int__", "__index__"), "return 987653"),
    "__iter__": f"return {_BUILTINS}.iter([{_SENTINEL}])",
    "__next__": f"raise {_BUILTINS}.StopIteration",
    "__anext__": f"raise {_BUILTINS}.StopAsyncIteration",
    "__getattr__": f"raise {_BUILTINS}.AttributeError",
}
_CONSTRUCTORS = ("__init__", "__new__", "__post_init__")


@dataclass(frozen=True)
class Hollow:
    name: str
    edit: Edit
    is_function: bool
    risks_loading: bool  # it is used while modules load, so the edit may break an import


def hollows(old: Module, new: Module, used_to_load: Collection[str]) -> Iterator[Hollow]:
    """One for each function and assignment that is new or changed."""
    before: dict[str, list[ast.stmt]] = {}
    for name, node in _members(old.tree):
        before.setdefault(name, []).append(node)
    for name, node in _members(new.tree):
        versions = before.get(name, [])
        if _meaning(node) in map(_meaning, versions):
            continue
        owner, _, own_name = name.rpartition(".")
        loads = (owner.rpartition(".")[2] if own_name in _CONSTRUCTORS else own_name) in used_to_load
        if isinstance(node, Function):
            yield from _function(new, name, node, raises=bool(versions) and not loads, loads=loads)
        elif node.value is None:
            yield Hollow(name, (*span(node), "pass"), False, loads)
        elif literal := _literal(versions):
            yield Hollow(name, (*span(node.value), literal), False, False)
        else:
            value = node.value.body if isinstance(node.value, ast.Lambda) else node.value
            yield Hollow(name, (*span(value), _SENTINEL), False, loads)


def changed_elsewhere(old: Module, new: Module, hollowed: Collection[str]) -> bool:
    """Whether the module changed in a way that no hollow undoes. `hollowed` names what has one, anywhere."""
    if {name for name, _ in _members(old.tree)} - {name for name, _ in _members(new.tree)}:
        return True
    used_before, used_now = _names(old.tree), _names(new.tree)
    imports_before, imports_now = _imports(old.tree), _imports(new.tree)
    for name, _ in imports_now - imports_before:
        if name in used_before or not (name in used_now or name in hollowed):
            return True
    for name, _ in imports_before - imports_now:
        if name in used_now or name not in used_before:
            return True
    classes = {scope + node.name for scope, node in statements(old.tree) if isinstance(node, ast.ClassDef)}
    return _frame(old.tree, classes) != _frame(new.tree, classes)


def names_used_to_load(modules: Collection[Module]) -> set[str]:
    """The names that importing these modules may evaluate, directly or through their functions."""
    bodies: dict[str, set[str]] = {}
    used: set[str] = set()
    for module in modules:
        guarded = {id(inner) for node in module.tree.body if _is_main_guard(node) for inner in ast.walk(node)}
        for scope, node in statements(module.tree):
            if isinstance(node, Function):
                name = scope[:-1].rpartition(".")[2] if node.name in _CONSTRUCTORS else node.name
                bodies.setdefault(name, set()).update(*map(_evaluated, node.body))
            if id(node) not in guarded:
                used |= _evaluated_on_load(node, bodies.keys())
    pending = list(used)
    while pending:
        fresh = bodies.get(pending.pop(), set()) - used
        used |= fresh
        pending += fresh
    return used


def _evaluated_on_load(node: ast.stmt, functions: Collection[str]) -> set[str]:
    parts = [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr | ast.arguments)]
    called = {last_name(each) for part in parts for each in ast.walk(part) if isinstance(each, ast.Call)}
    decorators = (
        set(map(last_name, node.decorator_list)) if isinstance(node, Function | ast.ClassDef) else set[str]()
    )
    # A function that is only put in a table does not run.
    return called | decorators | set[str]().union(*map(_evaluated, parts)).difference(functions)


def _evaluated(node: ast.AST) -> set[str]:
    return {
        last_name(each)
        for each in ast.walk(node)
        if isinstance(each, ast.Name | ast.Attribute) and isinstance(each.ctx, ast.Load)
    }


def _is_main_guard(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and "__name__" in _names(node.test)


def _function(module: Module, name: str, node: Function, raises: bool, loads: bool) -> Iterator[Hollow]:
    """The old body stays behind the new first statement, so a generator is still one."""
    first = next((statement for statement in node.body if not is_text(statement)), None)
    if raises:
        code = _RAISE
    elif _yields(node):
        code = f"yield {_SENTINEL}; return"
    else:
        code = _SPECIAL_BODIES.get(node.name, f"return {_SENTINEL}")
    if first is None:
        _, end = span(node.body[-1])
        yield Hollow(name, (end, end, f"; {code}"), True, loads)
        return
    indent = module.lines[first.lineno - 1][: first.col_offset].decode()
    if indent.strip():
        at, text = (first.lineno, first.col_offset), f"{code}; "
    else:
        line = first.lineno
        if isinstance(first, Function | ast.ClassDef) and first.decorator_list:
            line = first.decorator_list[0].lineno
            while not module.lines[line - 1].lstrip().startswith(b"@"):
                line -= 1
        newline = "\r\n" if module.lines[node.lineno - 1].endswith(b"\r\n") else "\n"
        at, text = (line, 0), f"{indent}{code}{newline}"
    yield Hollow(name, (at, at, text), True, loads)


def _yields(node: ast.AST) -> bool:
    return any(
        isinstance(child, ast.Yield | ast.YieldFrom)
        or (not isinstance(child, Function | ast.Lambda) and _yields(child))
        for child in ast.iter_child_nodes(node)
    )


def _literal(versions: list[ast.stmt]) -> str | None:
    """The base's value, where it can stand alone. A test must tell it from the new one."""
    value = versions[0].value if len(versions) == 1 and isinstance(versions[0], Assignment) else None
    if value is None or any(isinstance(node, ast.Name | ast.JoinedStr) for node in ast.walk(value)):
        return None
    return f"({ast.unparse(value)})"


def _members(tree: ast.Module) -> Iterator[tuple[str, Function | Assignment]]:
    for scope, node in statements(tree):
        if isinstance(node, Function | Assignment) and (name := _member_name(node)):
            yield scope + name, node


def _member_name(node: ast.stmt) -> str | None:
    if isinstance(node, Function):
        return node.name
    target = node.targets[0] if isinstance(node, ast.Assign) else getattr(node, "target", None)
    if (
        isinstance(node, Assignment)
        and isinstance(target, ast.Name)
        and target.id not in ("__all__", "__slots__")
    ):
        return target.id
    return None


def _meaning(node: ast.stmt) -> str:
    """The statement without its docstrings."""
    bare = copy.deepcopy(node)
    for inner in ast.walk(bare):
        if isinstance(inner, Function | ast.ClassDef):
            inner.body = [statement for statement in inner.body if not is_text(statement)]
    return ast.dump(bare)


def _names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _imports(tree: ast.Module) -> set[tuple[str, str]]:
    """Each name that an import binds, and where it comes from."""
    return {
        ((alias.asname or alias.name).partition(".")[0], f"{getattr(node, 'module', '')} {alias.name}")
        for _, node in statements(tree)
        if isinstance(node, ast.Import | ast.ImportFrom) and getattr(node, "module", "") != "__future__"
        for alias in node.names
    }


def _frame(tree: ast.Module, classes: Collection[str]) -> Counter[str]:
    """All that is no member and no import: calls, conditions, and the heads of the given classes."""
    frame: Counter[str] = Counter()
    for scope, node in statements(tree):
        is_new_class = isinstance(node, ast.ClassDef) and scope + node.name not in classes
        exports = isinstance(node, ast.Assign) and last_name(node.targets[0]) == "__all__"
        if not (_member_name(node) or is_text(node) or is_new_class or exports):
            own = [
                part
                for part in ast.iter_child_nodes(node)
                if not isinstance(part, ast.stmt | ast.alias | ast.ExceptHandler)
            ]
            frame.update(f"{scope}{getattr(node, 'name', '')} {ast.dump(part)}" for part in own)
    return frame
