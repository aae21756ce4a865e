"""Wait for what another process does."""

import time


def eventually(condition):
    """The condition's value, once it is true or two minutes have passed."""
    started = time.monotonic()
    while not (value := condition()) and (waited := time.monotonic() - started) < 120:
        time.sleep(min(0.05 + waited / 5, 1))  # Many conditions start processes, which slow what is awaited.
    return value
