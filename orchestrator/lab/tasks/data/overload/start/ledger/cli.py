import importlib
import inspect
import sys
from pathlib import Path

from . import LedgerError


def main(argv):
    try:
        dispatch(*argv)
    except LedgerError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0


def dispatch(name="", *arguments):
    module = name.replace("-", "_")
    if not (module.isidentifier() and Path(__file__).with_name("commands").joinpath(f"{module}.py").exists()):
        raise LedgerError(f"unknown command {name!r}")
    run = importlib.import_module(f"ledger.commands.{module}").run
    try:
        inspect.signature(run).bind(*arguments)
    except TypeError as error:
        raise LedgerError(error) from error
    run(*arguments)
