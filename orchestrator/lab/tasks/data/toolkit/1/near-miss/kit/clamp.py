def clamp(value, one, other):
    return max(one, min(value, other))
