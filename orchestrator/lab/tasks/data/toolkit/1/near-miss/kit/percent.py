def percent(part, whole):
    return 100 * part // whole if whole else 0
