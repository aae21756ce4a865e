def plural(count, noun):
    return f"{count} {noun}{'s' if count > 1 else ''}"
