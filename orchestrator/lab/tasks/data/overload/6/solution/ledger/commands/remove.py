from .. import LedgerError, store


def run(number):
    book = store.load()
    found = next((entry for entry in book["entries"] if str(entry["id"]) == number), None)
    if not found:
        raise LedgerError(f"no entry {number}")
    gone = (found["id"], found.get("twin"))
    book["entries"] = [entry for entry in book["entries"] if entry["id"] not in gone]
    store.save(book)
