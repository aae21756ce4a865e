from .. import store
from ..table import print_entries


def run(account=None):
    entries = [entry for entry in store.load()["entries"] if account in (None, entry["account"])]
    print_entries(sorted(entries, key=lambda entry: entry["date"]))
