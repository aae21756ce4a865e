"""Reads an order from standard input, runs each feature's tests in its own process, and prints the failures.

A feature holds only if that process says so after its last test, so an early exit is a failure.
"""

import base64
import contextlib
import importlib
import json
import os
import signal
import sys
import tempfile
import unittest
from pathlib import Path

HOLDS = "holds"


def first_failure(feature: str) -> "str | None":
    suite = unittest.TestLoader().loadTestsFromModule(importlib.import_module(f"test_{feature}"))
    expected = suite.countTestCases()
    result = unittest.TestResult()
    result.failfast = True
    suite.run(result)
    for test, account in result.errors + result.failures + result.skipped:
        lines = [line for line in account.splitlines() if line and not line.startswith((" ", "Traceback"))]
        return f"{test.id().rpartition('.')[2]}: {lines[0] if lines else 'skipped'}"
    if not result.wasSuccessful() or not 0 < expected == result.testsRun:
        return f"{result.testsRun} of {expected} tests ran"
    return None


def verdict_on(feature: str, root: Path, seconds: int) -> str:
    with tempfile.TemporaryFile("w+", errors="replace") as verdict:
        if not (child := os.fork()):
            try:
                os.setsid()
                signal.alarm(seconds)
                for stream in (0, 1, 2):
                    os.dup2(os.open(os.devnull, os.O_RDWR), stream)
                os.chdir(root)
                verdict.write(first_failure(feature) or HOLDS)
            except BaseException as error:
                verdict.write(f"{type(error).__name__}: {error}")
            finally:
                verdict.flush()
                os._exit(0)
        os.waitpid(child, 0)
        with contextlib.suppress(OSError):
            os.killpg(child, signal.SIGKILL)
        verdict.seek(0)
        return verdict.read(200) or "the tests were cut short, by an exit or by the time limit"


def main() -> None:
    order = json.load(sys.stdin)
    root = Path(order["folder"]).absolute()
    with tempfile.TemporaryDirectory() as scratch:
        suite = Path(scratch, "suite")
        for name, content in order["files"].items():
            (suite / name).parent.mkdir(parents=True, exist_ok=True)
            (suite / name).write_bytes(base64.b64decode(content))
        # The tree comes last, so it shadows nothing, and bytecode that it holds is never read.
        sys.path[:] = [str(suite), *sys.path, str(root)]
        importlib.import_module("subject")
        sys.pycache_prefix = str(Path(scratch, "bytecode"))
        tempfile.tempdir = scratch
        verdicts = {feature: verdict_on(feature, root, order["seconds"]) for feature in order["features"]}
    print(json.dumps({"failures": {name: text for name, text in verdicts.items() if text != HOLDS}}))


if __name__ == "__main__":
    main()
