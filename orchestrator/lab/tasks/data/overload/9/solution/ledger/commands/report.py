from collections import Counter

from .. import store
from ..money import show
from ..months import entries_in


def run(month):
    sums = Counter()
    for entry in entries_in(store.load(), month):
        sums[entry["account"]] += entry["cents"]
    for account, cents in sorted(sums.items()):
        print(account, show(cents), sep="\t")
    print("total", show(sum(sums.values())), sep="\t")
