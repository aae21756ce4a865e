"""Wait for what another process does."""

import time


def eventually(condition):
    """The condition's value, once it is true or two minutes have passed."""
    deadline = time.monotonic() + 120
    while not (value := condition()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return value
