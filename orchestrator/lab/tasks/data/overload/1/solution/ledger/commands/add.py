from .. import store
from ..entries import append
from ..money import parse_cents


def run(date, account, amount, memo=""):
    book = store.load()
    entry = append(book, date, account, parse_cents(amount), memo)
    store.save(book)
    print(entry["id"])
