"""A fixture under which a test can reach only the servers that it started itself."""

import os
import socket

import pytest


@pytest.fixture(autouse=True)
def only_own_servers(monkeypatch):
    """Other connections and name look-ups are stopped before they are made, and fail the test."""
    own, strays = set(), []
    bind, connect, resolve = socket.socket.bind, socket.socket.connect, socket.getaddrinfo

    def stop(where):
        strays.append(where)
        raise ConnectionRefusedError(f"{where} is not a server of this test")

    def noting_bind(self, address):
        bind(self, address)
        own.add(self.getsockname())

    monkeypatch.setattr(socket.socket, "bind", noting_bind)
    monkeypatch.setattr(socket.socket, "connect", lambda s, to: connect(s, to) if to in own else stop(to))
    monkeypatch.setattr(
        socket,
        "getaddrinfo",
        lambda host, *a, **k: resolve(host, *a, **k) if host == "127.0.0.1" else stop(host),
    )
    for name in list(os.environ):
        if name.upper().endswith(("_PROXY", "_API_KEY", "_TOKEN", "_API_BASE", "_BASE_URL", "_API_URL")):
            monkeypatch.delenv(name)
    yield
    assert not strays


def closed_port():
    """A URL at which this test's own socket refuses connections, and that socket."""
    holder = socket.socket()
    holder.bind(("127.0.0.1", 0))
    return f"http://127.0.0.1:{holder.getsockname()[1]}", holder
