def clamp(value, one, other):
    return sorted((value, one, other))[1]
