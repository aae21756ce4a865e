import math


def round_cents(amount):
    """Round a float to whole cents, and return a float."""
    return math.copysign(math.floor(abs(amount) * 100 + 0.5) / 100, amount)
