"""The MCP server as a CLI sees it: a script that joins its standard streams to a socket of ours."""

import os
import socket
import sys
import threading

CHUNK = 65_536


def pass_on(connection: socket.socket) -> None:
    try:
        while data := os.read(0, CHUNK):
            connection.sendall(data)
    finally:
        os._exit(0)


if __name__ == "__main__":
    with socket.socket(socket.AF_UNIX) as ours:
        ours.connect(sys.argv[1])
        threading.Thread(target=pass_on, args=(ours,), daemon=True).start()
        while received := ours.recv(CHUNK):
            sys.stdout.buffer.write(received)
            sys.stdout.buffer.flush()
