from prices import price

EMPTY = []


class Cart:
    def __init__(self, items=EMPTY):
        self.items = items

    def add(self, item):
        self.items.append(item)

    def total(self):
        return sum(price(item) for item in self.items)
