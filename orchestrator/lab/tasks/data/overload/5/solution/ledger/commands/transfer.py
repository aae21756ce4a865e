from .. import LedgerError, store
from ..entries import append
from ..money import parse_cents


def run(date, source, target, amount):
    cents = parse_cents(amount)
    if cents <= 0 or source == target:
        raise LedgerError("a transfer needs two accounts and an amount above zero")
    book = store.load()
    taken = append(book, date, source, -cents, "transfer")
    given = append(book, date, target, cents, "transfer")
    taken["twin"], given["twin"] = given["id"], taken["id"]
    store.save(book)
    print(taken["id"], given["id"], sep="\t")
