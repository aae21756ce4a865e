from .. import LedgerError, store
from ..entries import parse_date


def run(date):
    book = store.load()
    if parse_date(date) < book.get("closed", ""):
        raise LedgerError(f"the books are already closed up to {book['closed']}")
    store.save({**book, "closed": date})
