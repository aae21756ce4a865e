import asyncio

import pytest

from countersign.verifiers.exam.knockout.plan import knockouts
from support.snapshots import snapshot

PATH = "shop/cart.py"
CART = """\
import contextlib, re
from dataclasses import dataclass
WORD = re.compile("a")
RATE = 2
def total(xs, type=None): "Sum é."; return sum(xs) if WORD.match("a") else 0
def each(xs):
    @contextlib.contextmanager
    def inner():
        yield
    yield from xs
async def fetch():
    return 1
class Cart:
    def __init__(self):
        self.items = []
    def __repr__(self):
        return "Cart"
@dataclass
class Line:
    price: int = 5
"""


def found(old, new, **more):
    old = old.encode() if isinstance(old, str) else old
    return knockouts(snapshot({PATH: new, **more}), {PATH: old, **dict.fromkeys(more)})


def passes(content, test):
    names = {"asyncio": asyncio, "__name__": __name__}
    exec(compile(content, PATH, "exec"), names)
    try:
        exec(test, names)
    except Exception:
        return False
    return True


def kinds(knocked):
    return [(each.strong, each.must_load) for each in knocked]


@pytest.mark.parametrize(
    "test",
    [
        "assert total",
        "total([1])",
        "assert total([1]) is not None",
        "assert total([1]) == total([1])",
        "list(each([1]))",
        "repr(Cart())",
        "asyncio.run(fetch())",
        "assert total.__doc__ == 'Sum é.'",
    ],
)
def test_a_hollow_test_of_new_code_survives_every_knockout(test):
    knocked = found(None, CART)
    assert kinds(knocked) == [(True, False), (True, True)]
    assert all(passes(each.edits[PATH], test) for each in knocked)


@pytest.mark.parametrize(
    "test",
    [
        "assert total([1]) == 1",
        "assert total([1])",
        "assert not total([])",
        "assert list(each([1])) == [1]",
        "assert Cart().items == []",
        "assert asyncio.run(fetch()) == 1",
        "assert RATE == 2",
        "assert Line().price == 5",
    ],
)
def test_a_real_test_fails_one(test):
    assert passes(CART, test)
    assert not all(passes(each.edits[PATH], test) for each in found(None, CART))


@pytest.mark.parametrize(
    "encode",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: f"# coding: latin-1\n{text}".replace("    ", "\t").encode("latin-1"),
    ],
)
def test_only_the_changed_function_raises(encode):
    [knockout] = found(
        encode(CART),
        encode(CART.replace("sum(xs)", "fsum(xs)").replace("re\n", "re\nfrom math import fsum\n")),
    )
    assert passes(knockout.control[PATH], "assert total([1]) == 1")
    assert not passes(knockout.edits[PATH], "total([1])")
    assert passes(knockout.edits[PATH], "assert Cart().items == [] and total.__doc__ == 'Sum é.'")


def test_comments_and_docstrings_are_no_change():
    assert found(CART, "'Doc.'\n# note\n" + CART.replace("Sum é.", "Add.")) == ()


def test_a_changed_constant_gets_its_old_value():
    [knockout] = found("RATE = 1\nDOUBLE = RATE * 2\n", "RATE = 2\nDOUBLE = RATE * 2\n")
    assert knockout.must_load
    assert passes(knockout.edits[PATH], "assert DOUBLE == 2")


def test_a_function_that_runs_on_import_does_not_fail_a_test_by_breaking_the_import():
    text = "def rate():\n    return {}\ndef build():\n    return [rate()]\nTABLE = build()\n"
    knocked = found(text.format(1), text.format(2))
    assert kinds(knocked) == [(True, True), (False, True)]
    assert passes(knocked[0].edits[PATH], "assert TABLE")
    assert not passes(knocked[0].edits[PATH], "assert TABLE == [2]")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("from a import f\n", "from b import f\n"),
        ("def f():\n    return os.sep\n", "import os\ndef f():\n    return os.sep\n"),
        ("def f(): pass\n", ""),
        ("def f(): pass\n", None),
        ("class A(B): pass\n", "class A(C): pass\n"),
        ("print(1)\n", "print(2)\n"),
        ("x = 1\n", "x = future syntax\n"),
    ],
)
def test_what_no_knockout_reaches_is_reverted(old, new):
    [knockout] = found(old, new)
    assert (knockout.edits, knockout.strong, knockout.must_load) == ({PATH: old.encode()}, False, True)


def test_exporting_a_new_function_adds_no_weaker_way():
    exports = {"shop/__init__.py": "from .cart import total\n__all__ = ['total']\n", "README.md": "total\n"}
    assert kinds(found(None, "def total():\n    return 1\n", **exports)) == [(True, False)]


def test_a_language_with_no_grammar_is_reverted():
    [knockout] = knockouts(snapshot({"a.c": "new"}), {"a.c": b"old"})
    assert (knockout.edits, knockout.strong, knockout.must_load) == ({"a.c": b"old"}, False, False)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            "module.exports = { a };\nfunction a() {}",
            "module.exports = { a, b };\nfunction a() {}\nfunction b() {}",
        ),
        ("", 'import { x as y } from "x";\n/** Doc. */\nexport const b = memo(() => y);\nexport default b;'),
        ("class A { a() {} }", "class A { a() {} @log b() {} }\nexports.A2 = class { c = 1; }"),
        ("", 'const { y } = require("x");\nfunction b() { y(); }\nexports.b = b;'),
    ],
)
def test_adding_javascript_adds_no_weaker_way(old, new):
    knocked = knockouts(snapshot({"a.js": new}), {"a.js": old.encode()})
    assert knocked and all(each.strong for each in knocked)
