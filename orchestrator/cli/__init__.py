"""The command line. What `--help` imports stays light, so each command imports its work when it runs."""

import gc
import sys
from collections.abc import Sequence
from typing import NoReturn


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    gc.set_threshold(20_000)  # Imports and ledgers make many objects, and next to no garbage.
    from .app import app
    from .common import invoke

    sys.exit(invoke(app, sys.argv[1:] if arguments is None else arguments))
