import re
from decimal import ROUND_HALF_UP, Decimal

from . import LedgerError


def parse_cents(text):
    if not re.fullmatch(r"-?\d+(\.\d+)?", text):
        raise LedgerError(f"bad amount {text!r}")
    return int((Decimal(text) * 100).to_integral_value(ROUND_HALF_UP))


def show(cents):
    return f"{Decimal(cents) / 100:.2f}"
