from pathlib import Path


def ledger_file():
    return Path("ledger.json")
