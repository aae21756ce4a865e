from .. import LedgerError, store


def run(number):
    book = store.load()
    found = next((entry for entry in book["entries"] if str(entry["id"]) == number), None)
    if not found:
        raise LedgerError(f"no entry {number}")
    book["entries"].remove(found)
    store.save(book)
