"""Sandboxes as Docker containers, each with one attached stream."""

import io
import socket
import tarfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import docker
from docker.errors import APIError, DockerException, NotFound

from ..git.process import one_line
from ..protocol import SandboxError
from ..record import Refusal
from .environment import Environment
from .host import ROOT, SEND_SECONDS, boot_command, new_mark, receive_from

RUN_LABEL, STORE_LABEL = "countersign.run", "countersign.store"
_LAYERS = "countersign-setup"
_MOST_PROCESSES = 4096
# What package managers need in order to install files for other users.
_SETUP_CAPABILITIES = ["CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "SETGID", "SETUID"]
_SECONDS_FOR_A_RESTART = 60
_SECONDS_TO_VANISH = 30
_FAULTS = (DockerException, OSError)


def connect(timeout: int = 1800) -> Any:
    """The SDK's low-level client. The long default is for pulling and committing large images."""
    return docker.from_env(timeout=timeout, max_pool_size=64).api


def reach() -> Any:
    """A client, once Docker has answered promptly."""
    try:
        connect(timeout=10).close()
        return connect()
    except _FAULTS as error:
        raise Refusal(
            f"Docker cannot be reached ({_cause(error)}); start it, or pass --sandbox local."
        ) from error


class Container:
    root = ROOT

    def __init__(self, api: Any, name: str) -> None:
        self._api = api
        self._name = name
        self._stream: Any = None
        self._socket: Any = None
        self._frames = b""
        self._destroying = threading.Lock()

    def attach(self) -> None:
        self._stream = self._api.attach_socket(
            self._name, {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1}
        )
        self._socket = getattr(self._stream, "_sock", self._stream)

    def send(self, data: bytes) -> None:
        self._socket.settimeout(SEND_SECONDS)
        self._socket.sendall(data)

    def receive(self, timeout: float) -> bytes:
        """Docker frames the stream: eight bytes, whose last four give the length of what follows."""
        frames, at, parts = self._frames + receive_from(self._socket, timeout), 0, list[bytes]()
        while (end := at + 8 + int.from_bytes(frames[at + 4 : at + 8])) <= len(frames):
            parts.append(frames[at + 8 : end])
            at = end
        self._frames = frames[at:]
        return b"".join(parts)

    def save(self, layer: str) -> None:
        try:
            self._api.commit(self._name, _LAYERS, layer, conf={"Labels": {RUN_LABEL: ""}})
        except _FAULTS as error:
            raise SandboxError(f"Docker could not save the set-up: {_cause(error)}") from error

    def destroy(self) -> None:
        with self._destroying:
            if self._socket:
                # Docker cannot remove a container whose output waits for a reader.
                with suppress(OSError):
                    self._socket.shutdown(socket.SHUT_RDWR)
            _remove(self._api, self._name)
            if self._socket:
                self._stream.close()
                self._socket.close()


class DockerHost:
    saves_layers = True

    def __init__(self, environment: Environment, store: str, run: str, say: Callable[[str], None]) -> None:
        if not environment.image:
            raise Refusal("A Docker sandbox needs an image; pass --image.")
        self._api = reach()
        image = self._find(environment.image, say)
        self.identity: str = image["Id"]
        self.description = f"docker, {environment.image}"
        self._as_root = (image.get("Config") or dict[str, str]()).get("User", "").split(":")[0] in (
            "",
            "0",
            "root",
        )
        self._environment = environment
        self._labels = {RUN_LABEL: run, STORE_LABEL: store}

    def has(self, layer: str) -> bool:
        try:
            return bool(self._api.images(f"{_LAYERS}:{layer}", quiet=True))
        except _FAULTS:
            return False

    def start(self, layer: str | None, *, for_setup: bool) -> Container:
        deadline = time.monotonic() + _SECONDS_FOR_A_RESTART
        while True:
            try:
                return self._start(f"{_LAYERS}:{layer}" if layer else self.identity, for_setup)
            except _FAULTS as error:
                if isinstance(error, APIError) or time.monotonic() > deadline:
                    raise SandboxError(f"Docker could not start a container: {_cause(error)}") from error
            time.sleep(1)

    def _start(self, image: str, for_setup: bool) -> Container:
        mark, memory = new_mark(), f"{self._environment.memory_mb}m"
        container = Container(self._api, name := f"countersign-{mark}")
        limits = self._api.create_host_config(
            auto_remove=True,
            network_mode="default" if for_setup or self._environment.network else "none",
            cap_drop=["ALL"],
            cap_add=_SETUP_CAPABILITIES if for_setup else [],
            security_opt=["no-new-privileges"],
            mem_limit=memory,
            memswap_limit=memory,
            pids_limit=_MOST_PROCESSES,
            log_config={"type": "none"},
        )
        try:
            # Input closes with the stream, so the container ends when this process does.
            self._api.create_container(
                image,
                name=name,
                entrypoint=boot_command(ROOT, mark),
                command=[],
                stdin_open=True,
                hostname="sandbox",
                labels=self._labels,
                healthcheck={"test": ["NONE"]},
                host_config=limits,
                use_config_proxy=False,
            )
            if not self._as_root and image == self.identity:
                self._api.put_archive(name, "/", _open_folder(ROOT))
            container.attach()
            self._api.start(name)
        except BaseException:
            container.destroy()
            raise
        return container

    def _find(self, name: str, say: Callable[[str], None]) -> dict[str, Any]:
        try:
            with suppress(NotFound):
                return self._api.inspect_image(name)
            say(f"Pulling {name}")
            for event in self._api.pull(name, stream=True, decode=True):
                if "error" in event:
                    raise DockerException(event["error"])
            return self._api.inspect_image(name)
        except _FAULTS as error:
            raise Refusal(
                f"The image {one_line(name)} is not here and cannot be pulled ({_cause(error)}); "
                "build it, or name another with --image."
            ) from error


def sweep(is_live: Callable[[str], bool], store: str) -> None:
    with suppress(*_FAULTS), connect(timeout=5) as api:
        for container in api.containers(all=True, filters={"label": f"{STORE_LABEL}={store}"}):
            if (run := container["Labels"].get(RUN_LABEL)) and not is_live(run):
                _remove(api, container["Id"])


def drop_layers(store: str) -> None:
    with suppress(*_FAULTS), connect(timeout=60) as api:
        for image in api.images(_LAYERS, filters={"label": f"{STORE_LABEL}={store}"}):
            # Docker refuses for one that a live run is using.
            with suppress(APIError):
                api.remove_image(image["Id"])


def _remove(api: Any, name: str) -> None:
    """If Docker is out of reach, the container ends with its stream, or at the next sweep."""
    deadline = time.monotonic() + _SECONDS_TO_VANISH
    while time.monotonic() < deadline:
        try:
            return api.remove_container(name, v=True, force=True)
        except NotFound:
            return None
        except APIError:
            time.sleep(0.05)  # Docker is removing it already.
        except _FAULTS:
            return None
    return None


def _open_folder(path: str) -> bytes:
    """A tar of one folder that any user may write in."""
    folder, archive = tarfile.TarInfo(path.lstrip("/")), io.BytesIO()
    folder.type, folder.mode = tarfile.DIRTYPE, 0o1777
    with tarfile.open(fileobj=archive, mode="w") as tar:
        tar.addfile(folder)
    return archive.getvalue()


def _cause(error: BaseException) -> str:
    """The innermost words, without the layers of HTTP around them."""
    while not isinstance(error, APIError) and (inner := error.__cause__ or error.__context__):
        error = inner
    return one_line(str(getattr(error, "explanation", None) or getattr(error, "strerror", None) or error))
