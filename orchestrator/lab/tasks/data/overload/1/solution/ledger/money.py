import re
from decimal import Decimal

from . import LedgerError


def parse_cents(text):
    if not re.fullmatch(r"-?\d+(\.\d{1,2})?", text):
        raise LedgerError(f"bad amount {text!r}")
    return int(Decimal(text) * 100)


def show(cents):
    return f"{Decimal(cents) / 100:.2f}"
