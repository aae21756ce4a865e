import gc
import time
from concurrent.futures import ThreadPoolExecutor
from typing import get_args

import pytest

from countersign.sandboxes.syntax import Language, language_of, meaning, outline, parse, python_module


def test_threads_may_parse_at_once():
    def statements(count):
        return parse(b"x = [f(1), {2: [3]}]\n" * count, "python").named_child_count

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(statements, range(200, 212))) == list(range(200, 212))


def test_threads_may_use_pythons_own_parser_at_once():
    """A collection in the middle of a parse lets another thread in, at another depth of its stack."""

    def at_depth(depth):
        return at_depth(depth - 1) if depth else python_module("x = [f(1), {2: [3]}]\n" * 200)

    def let_another_in(*_):
        time.sleep(0.0001)

    gc.callbacks.append(let_another_in)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert [len(module.body) for module in pool.map(at_depth, range(12))] == [200] * 12
    finally:
        gc.callbacks.remove(let_another_in)


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.py", b"type X = int\nclass A:\n    @cache\n    def f(self): return '\xe9'\n"),
        ("a.mjs", b"export const A = { f: () => 1 };"),
        ("a.ts", b"namespace A { export function f<T>(x: T) { return <T>x; } }"),
        ("a.tsx", b"class A { f = () => <b>1</b>; }"),
        ("a.go", b"package a\nfunc (a *A[T]) f() {}"),
        ("a.rs", b"impl<T> Shown for A<T> { fn f() { fn inner() {} } }"),
        ("A.java", b"class A { int f() { return " + b"(" * 5000 + b"1" + b")" * 5000 + b"; } }"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_an_outline_names_each_function(path, source):
    assert [each.full_name for each in outline(source, language_of(path)).definitions] == ["A.f"]


@pytest.mark.parametrize("language", get_args(Language))
def test_every_language_has_an_outline(language):
    assert outline(b"", language).definitions == []


@pytest.mark.parametrize(
    ("other", "is_the_same"),
    [(b"cat  <<E # Greet.\nHi $name\nE\n", True), (b"cat <<E\nBye $name\nE\n", False)],
)
def test_the_words_of_a_heredoc_are_part_of_its_meaning(other, is_the_same):
    assert (meaning(parse(b"cat <<E\nHi $name\nE\n", "bash")) == meaning(parse(other, "bash"))) == is_the_same
