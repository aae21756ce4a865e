from .. import LedgerError, store
from ..entries import append
from ..money import parse_cents


def run(date, account, amount, memo=""):
    if not (cents := parse_cents(amount)):
        raise LedgerError("the amount is zero")
    book = store.load()
    entry = append(book, date, account, cents, memo)
    store.save(book)
    print(entry["id"])
