def percent(part, whole):
    return round(100 * part / whole) if whole else 0
