"""The error for bad input. It imports nothing, so that code in a hurry can raise it."""


class Refusal(Exception):
    """Bad input, found before any model was paid. Its text is one line: the cause, then the cure."""
