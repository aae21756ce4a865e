from .. import LedgerError, store
from ..money import show


def run(account):
    amounts = [entry["cents"] for entry in store.load()["entries"] if entry["account"] == account]
    if not amounts:
        raise LedgerError(f"no account {account!r}")
    print(show(sum(amounts)))
