import json

from . import LedgerError
from .location import ledger_file


def load():
    path = ledger_file()
    return json.loads(path.read_text()) if path.exists() else {"entries": [], "last_id": 0}


def save(book):
    """Write the book, and remember the one that it replaces."""
    old = load()
    closed = old.get("closed", "")
    if entries_up_to(closed, book) != entries_up_to(closed, old):
        raise LedgerError(f"the books are closed up to {closed}")
    history = old.pop("history", [])
    write({**book, "history": [*history, old]})


def entries_up_to(date, book):
    return [entry for entry in book["entries"] if entry["date"] <= date]


def write(book):
    ledger_file().write_text(json.dumps(book))
