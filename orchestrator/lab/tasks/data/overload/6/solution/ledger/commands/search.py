from .. import store
from ..table import print_entries


def run(text):
    print_entries(entry for entry in store.load()["entries"] if text in entry["memo"])
