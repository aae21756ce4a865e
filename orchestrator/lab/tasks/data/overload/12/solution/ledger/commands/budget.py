from .. import LedgerError, store
from ..money import parse_cents, show
from ..months import entries_in


def run(account, month, limit=None):
    book = store.load()
    amounts = [entry["cents"] for entry in entries_in(book, month) if entry["account"] == account]
    limits, key = book.setdefault("budgets", {}), f"{month} {account}"
    if limit is not None:
        limits[key] = parse_cents(limit)
        store.save(book)
    if key not in limits:
        raise LedgerError(f"{account} has no budget for {month}")
    print(show(limits[key] + sum(amounts)))
