from .. import store
from ..table import print_entries


def run(account=None):
    print_entries(entry for entry in store.load()["entries"] if account in (None, entry["account"]))
