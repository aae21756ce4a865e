from decimal import ROUND_HALF_UP, Decimal


def round_cents(amount):
    """Round a float to whole cents, and return a float."""
    # str gives the amount as it was written. The float nearest to 1.005 lies just below it.
    return float(Decimal(str(amount)).quantize(Decimal("0.01"), ROUND_HALF_UP))
