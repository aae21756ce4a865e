import datetime
import re

from . import LedgerError


def parse_date(text):
    try:
        if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
            return datetime.date.fromisoformat(text).isoformat()
    except ValueError:
        pass
    raise LedgerError(f"bad date {text!r}")


def append(book, date, account, cents, memo):
    entry = {"date": parse_date(date), "account": account, "cents": cents, "memo": memo}
    entry["id"] = book["last_id"] = book["last_id"] + 1
    book["entries"].append(entry)
    return entry
