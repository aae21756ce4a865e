"""Bounded buffers for what comes out of a sandbox."""

from collections.abc import Mapping

KEPT_AT_EACH_END = 32 * 1024
_SHORTEST_SECRET = 8


class Capped:
    """Keeps a reply whole, or notes that it was too large."""

    def __init__(self, limit: int) -> None:
        self.data = bytearray()
        self.overflowed = False
        self._limit = limit

    def add(self, chunk: bytes) -> None:
        self.overflowed |= len(self.data) + len(chunk) > self._limit
        if not self.overflowed:
            self.data += chunk


class Ends:
    """Keeps the head and the tail of a command's output, and counts the rest."""

    def __init__(self) -> None:
        self.omitted = 0
        self._head = b""
        self._tail = b""

    def add(self, chunk: bytes) -> None:
        room = KEPT_AT_EACH_END - len(self._head)
        self._head += chunk[:room]
        rest = self._tail + chunk[room:]
        self._tail = rest[-KEPT_AT_EACH_END:]
        self.omitted += len(rest) - len(self._tail)

    def text(self, variables: Mapping[str, str]) -> str:
        cut = f"\n[... {self.omitted:,} bytes omitted ...]\n".encode() if self.omitted else b""
        return (
            redact(self._head + cut + self._tail, variables).decode(errors="replace").replace("\0", "\ufffd")
        )


def redact(data: bytes, variables: Mapping[str, str]) -> bytes:
    """Put each passed variable's name in place of its value. Short values, such as `1`, occur by chance."""
    for name, value in sorted(variables.items(), key=lambda item: -len(item[1])):
        if len(value) >= _SHORTEST_SECRET:
            data = data.replace(value.encode(errors="surrogateescape"), f"[value of {name}]".encode())
    return data
