import gc
import time
from concurrent.futures import ThreadPoolExecutor

from countersign.verifiers.exam.syntax import parse


def test_threads_may_parse_at_once():
    """A collection in the middle of a parse lets another thread in, at another depth of its stack."""

    def at_depth(depth):
        return at_depth(depth - 1) if depth else parse(b"x = [f(1), {2: [3]}]\n" * 200)

    def let_another_in(*_):
        time.sleep(0.0001)

    gc.callbacks.append(let_another_in)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert all(pool.map(at_depth, range(12)))
    finally:
        gc.callbacks.remove(let_another_in)
