import os
from pathlib import Path


def ledger_file():
    return Path(os.environ.get("LEDGER_FILE") or "ledger.json")
