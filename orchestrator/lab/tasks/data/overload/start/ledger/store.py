import json

from .location import ledger_file


def load():
    path = ledger_file()
    return json.loads(path.read_text()) if path.exists() else {"entries": [], "last_id": 0}


def save(book):
    ledger_file().write_text(json.dumps(book))
