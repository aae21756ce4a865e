def round_cents(amount):
    """Round a float to whole cents, and return a float."""
    return round(amount, 2)
