import csv
import sys

from .. import store
from ..money import show

COLUMNS = ["date", "account", "amount", "memo"]


def run():
    writer = csv.DictWriter(sys.stdout, COLUMNS, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    writer.writerows({**entry, "amount": show(entry["cents"])} for entry in store.load()["entries"])
