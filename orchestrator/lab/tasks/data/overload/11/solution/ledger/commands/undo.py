from .. import LedgerError, store


def run():
    book = store.load()
    if not book.get("history"):
        raise LedgerError("nothing to undo")
    *earlier, previous = book["history"]
    store.write({**previous, "history": earlier, "last_id": book["last_id"]})
