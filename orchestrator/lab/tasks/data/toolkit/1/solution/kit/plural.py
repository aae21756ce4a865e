def plural(count, noun):
    return f"{count} {noun}{'' if count == 1 else 's'}"
