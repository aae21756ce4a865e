"""The MCP server as a CLI sees it: a script that joins its standard streams to a socket of ours.

It stays until the CLI has gone. One that saw it go first would tell its model, in a call that nobody counts.
"""

import os
import signal
import socket
import sys
import threading
from contextlib import suppress

CHUNK = 65_536


def bring_back(connection: socket.socket) -> None:
    with suppress(OSError):
        while received := connection.recv(CHUNK):
            sys.stdout.buffer.write(received)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    ours = socket.socket(socket.AF_UNIX)
    ours.connect(sys.argv[1])
    threading.Thread(target=bring_back, args=(ours,), daemon=True).start()
    while data := os.read(0, CHUNK):
        with suppress(OSError):
            ours.sendall(data)
    os._exit(0)
