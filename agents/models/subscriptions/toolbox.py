"""Our tools over MCP, on a socket in a private folder. A call stays open until it is given its result."""

import socket
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..records import Tool
from .process import Json, Lines

SERVER = "countersign"
ABOUT: Json = {
    "protocolVersion": "2025-06-18",
    "serverInfo": {"name": SERVER, "version": "1"},
    "capabilities": {"tools": {}},
}
NO_SUCH_METHOD = -32601
UNCUT = {"anthropic/maxResultSizeChars": 500_000}
"""Claude Code would put a long result in a file, which the model cannot read."""


@dataclass(eq=False)
class Call:
    lines: Lines
    request: Json
    withdrawn: bool = False
    """The caller no longer waits for it."""

    @property
    def name(self) -> str:
        return str(self.request["params"].get("name"))

    @property
    def arguments(self) -> object:
        return self.request["params"].get("arguments") or {}

    def id_under(self, key: str) -> str | None:
        return self.request["params"].get("_meta", {}).get(key)

    def answer(self, *texts: str) -> None:
        content = [{"type": "text", "text": text} for text in texts]
        _respond(self.lines, self.request, result={"content": content})


class Toolbox:
    def __init__(self, folder: Path, tools: Sequence[Tool], on_call: Callable[[Call], None]) -> None:
        self._path = str(folder / "mcp")
        self._tools = [tool["function"] for tool in tools]
        self._on_call = on_call
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(self._path)
        self._listener.listen()
        threading.Thread(target=self._accept, daemon=True).start()

    @property
    def launch(self) -> Json:
        """How a client starts this server."""
        relay = Path(__file__).with_name("relay.py")
        return {"command": sys.executable, "args": ["-I", "-S", str(relay), self._path]}

    def close(self) -> None:
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)  # Closing alone would not wake `accept`.
        self._listener.close()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=(self._listener.accept()[0],), daemon=True).start()

    def _serve(self, connection: socket.socket) -> None:
        with connection:
            lines = Lines(connection.makefile("rb"), connection.makefile("wb"))
            calls: dict[object, Call] = {}
            lines.read(partial(self._hear, lines, calls))
        for call in calls.values():
            call.withdrawn = True

    def _hear(self, lines: Lines, calls: dict[object, Call], message: Json) -> None:
        match message:
            case {"method": "tools/call", "id": int() | str(), "params": {}}:
                calls[message["id"]] = Call(lines, message)
                self._on_call(calls[message["id"]])
            case {"method": "notifications/cancelled", "params": {"requestId": int() | str() as number}}:
                if number in calls:
                    calls[number].withdrawn = True
            case {"method": "initialize", "id": _}:
                _respond(lines, message, result=ABOUT)
            case {"method": "tools/list", "id": _}:
                _respond(lines, message, result={"tools": [_listed(tool) for tool in self._tools]})
            case {"method": "ping", "id": _}:
                _respond(lines, message, result={})
            case {"method": _, "id": _}:
                _respond(lines, message, error={"code": NO_SUCH_METHOD, "message": "Method not found"})
            case _:
                pass


def _listed(tool: Json) -> Json:
    described = {"name": tool["name"], "description": tool.get("description", "")}
    return described | {"inputSchema": tool["parameters"], "_meta": UNCUT}


def _respond(lines: Lines, request: Json, **outcome: Json) -> None:
    lines.send({"jsonrpc": "2.0", "id": request["id"], **outcome})
