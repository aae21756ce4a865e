from .entries import parse_date


def entries_in(book, month):
    parse_date(f"{month}-01")
    return [entry for entry in book["entries"] if entry["date"].startswith(month)]
