"""For hidden tests: run the worker's code in another process, where it cannot touch the test's asserts.

The process is forked, which costs a fraction of a new Python.
"""

import atexit
import gc
import importlib
import json
import os
import resource
import runpy
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

SUITE, ROOT = sys.path[0], sys.path[-1]
CPU_SECONDS = 10
FILE_BYTES = 50_000_000

# Loaded once here, and not in each fork.
for _common in ("argparse", "csv", "datetime", "decimal", "locale", "pkgutil"):
    importlib.import_module(_common)


class Done(NamedTuple):
    code: int
    out: str
    err: str


def run(module: str, *arguments: str, cwd: str = ROOT, env: "Mapping[str, str] | None" = None) -> Done:
    """As `python3 -m MODULE ARGUMENTS` would."""

    def program() -> None:
        os.chdir(cwd)
        os.environ.update(env or {})
        sys.argv = [module, *arguments]
        runpy.run_module(module, run_name="__main__", alter_sys=True)

    return _apart(program)


def result_of(function: "Callable[[], Any]") -> Any:
    """What a function that imports the worker's code returns, as JSON. If it raises, the test fails."""
    done = _apart(lambda: print("\n" + json.dumps({"returned": function()}, default=repr)))
    answers = [line for line in done.out.splitlines() if line.startswith('{"returned":')]
    if done.code or not answers:
        last_words = done.err.strip().rpartition("\n")[2]
        raise AssertionError(f"the code did not return: {last_words or f'exit {done.code}'}")
    return json.loads(answers[-1])["returned"]


def calls(function: str, arguments: "Iterable[Iterable[Any]]") -> "list[Any]":
    """The results of calling `module:function` with each list of arguments, in one process."""
    module, _, name = function.partition(":")
    return result_of(lambda: [getattr(importlib.import_module(module), name)(*each) for each in arguments])


def _apart(program: "Callable[[], None]") -> Done:
    with tempfile.TemporaryFile("w+", errors="replace") as out:  # noqa: SIM117
        with tempfile.TemporaryFile("w+", errors="replace") as err:
            gc.freeze()
            if not (child := os.fork()):
                code = 1
                try:
                    _cut_loose(out.fileno(), err.fileno())
                    code = _exit_code_of(program)
                finally:
                    os._exit(code)
            status = os.waitpid(child, 0)[1]
            out.seek(0)
            err.seek(0)
            return Done(os.waitstatus_to_exitcode(status), out.read(), err.read())


def _cut_loose(out: int, err: int) -> None:
    os.dup2(out, 1)
    os.dup2(err, 2)
    os.closerange(3, 256)
    atexit._clear()  # pyright: ignore[reportPrivateUsage]
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    resource.setrlimit(resource.RLIMIT_FSIZE, (FILE_BYTES, FILE_BYTES))
    sys.path[:] = [ROOT, *sys.path[1:-1]]
    for path in Path(SUITE).glob("*.py"):
        sys.modules.pop(path.stem, None)


def _exit_code_of(program: "Callable[[], None]") -> int:
    code = 0
    try:
        program()
    except SystemExit as leaving:
        code = leaving.code or 0
        if not isinstance(code, int):
            print(code, file=sys.stderr)
            code = 1
    except BaseException:
        traceback.print_exc()
        code = 1
    atexit._run_exitfuncs()  # pyright: ignore[reportPrivateUsage]
    gc.collect()
    sys.stdout.flush()
    sys.stderr.flush()
    return code
