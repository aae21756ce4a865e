"""Questions go to standard error, which leaves standard output to --json."""

import sys


def can_ask() -> bool:
    return bool(sys.stdin) and sys.stdin.isatty()


def confirm(question: str, *, default: bool) -> bool:
    while True:
        print(f"{question} [{'Y/n' if default else 'y/N'}] ", end="", file=sys.stderr, flush=True)
        reply = sys.stdin.readline().strip().lower()
        if reply in ("", "y", "yes", "n", "no"):
            return reply.startswith("y") if reply else default
