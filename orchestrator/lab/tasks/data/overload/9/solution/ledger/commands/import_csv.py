import csv
from pathlib import Path

from .. import LedgerError, store
from ..entries import append
from ..money import parse_cents


def run(file):
    try:
        with Path(file).open(newline="", encoding="utf-8-sig") as lines:
            rows = list(csv.DictReader(lines, restval=""))
    except OSError as error:
        raise LedgerError(f"cannot read {file}") from error
    book = store.load()
    added = 0
    for row in rows:
        try:
            add_row(book, row)
        except LedgerError:
            continue
        added += 1
    store.save(book)
    print(added)


def add_row(book, row):
    if not (cents := parse_cents(row.get("amount", ""))):
        raise LedgerError("the amount is zero")
    append(book, row.get("date", ""), row.get("account", ""), cents, row.get("memo", ""))
