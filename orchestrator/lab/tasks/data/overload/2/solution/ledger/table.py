from .money import show


def print_entries(entries):
    for entry in entries:
        print(entry["id"], entry["date"], entry["account"], show(entry["cents"]), entry["memo"], sep="\t")
