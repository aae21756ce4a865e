from functools import cache

CENTS = {"tea": 300, "jam": 450}


@cache  # TODO: never cleared
def price(item):
    return CENTS[item]
