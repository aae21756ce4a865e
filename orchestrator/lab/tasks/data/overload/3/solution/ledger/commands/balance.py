from .. import store
from ..money import show


def run(account):
    amounts = [entry["cents"] for entry in store.load()["entries"] if entry["account"] == account]
    print(show(sum(amounts)))
