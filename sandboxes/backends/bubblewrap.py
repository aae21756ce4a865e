"""What a local sandbox sees of the host: its system and the tools on PATH, read-only, and nothing else."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from .host import HOST_NAME, ROOT, SCRATCH

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/nix/store", "/gnu/store")
# Only root can read these, but a run may be root's.
_SECRETS = ("/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/ssh", "/etc/ssl/private")
# What a `bin` or `shims` folder needs beside it. The whole parent might hold credentials, as ~/.cargo does.
_TOOL_PARTS = (
    "lib",
    "lib64",
    "libexec",
    "include",
    "pyvenv.cfg",
    "versions",
    "version",
    "installs",
    "pyenv.d",
)
_GO_PARTS = ("VERSION", "go.env", "pkg", "src")
_SEAL = ("--unshare-all", "--as-pid-1", "--cap-drop", "ALL", "--hostname", HOST_NAME)
_MOST_LINKS = 40


class Bubblewrap:
    def __init__(self, program: str, private: Iterable[Path], tools: Iterable[Path]) -> None:
        hidden = [path.resolve() for path in private]
        system = [Path(name) for name in _SYSTEM if Path(name).exists()]
        self._arguments = [program, *_SEAL, "--proc", "/proc", "--dev", "/dev"]
        for path in system:
            self._arguments += ["--ro-bind", str(path), str(path)]
        for path in (*map(Path, _SECRETS), *hidden):
            if path.exists() and not path.is_symlink() and _within(path, system):
                self._arguments += (
                    ["--tmpfs", str(path)] if path.is_dir() else ["--ro-bind", os.devnull, str(path)]
                )
        self._tools: list[str] = []
        shown: list[Path] = []
        for path in sorted(
            _tool_paths(tools, [*hidden, Path(tempfile.gettempdir()), Path("/run"), Path("/var/run")])
        ):
            if (_within(path, hidden) or not _within(path, system)) and not _within(path, shown):
                shown.append(path)
                self._tools += ["--ro-bind-try", str(path), str(path)]

    def works(self) -> bool:
        """It binds only the system: binding all of `/` can fail when a container's mount goes meanwhile."""
        trial = [*self._arguments, "--", "/bin/sh", "-c", ":"]
        return not subprocess.run(trial, stdin=subprocess.DEVNULL, capture_output=True).returncode

    def command(self, folder: Path, *, network: bool) -> list[str]:
        own = ["--bind", str(folder), ROOT, "--bind", str(folder / "tmp"), "/tmp", "--tmpfs", SCRATCH]
        resolver = Path("/etc/resolv.conf").resolve()
        online = ["--share-net", "--ro-bind-try", str(resolver), str(resolver)] if network else []
        shown = [*own, *self._tools, *online, *_own_hosts_file(folder)]
        return [*self._arguments, *shown, "--remount-ro", "/", "--chdir", ROOT, "--"]


def find_bubblewrap(private: Iterable[Path], tools: Iterable[Path]) -> Bubblewrap | None:
    """None where it is missing, or where the kernel does not let this user make namespaces."""
    if not (program := shutil.which("bwrap")):
        return None
    bubblewrap = Bubblewrap(program, private, tools)
    return bubblewrap if bubblewrap.works() else None


def _own_hosts_file(folder: Path) -> list[str]:
    """With it, the sandbox's name resolves."""
    if not (hosts := Path("/etc/hosts").resolve()).is_file():
        return []
    own = folder.with_name("hosts")
    own.write_bytes(f"127.0.0.1 localhost {HOST_NAME}\n".encode() + hosts.read_bytes())
    return ["--ro-bind", str(own), str(hosts)]


def why_not_and_what_to_do() -> str:
    """macOS has `sandbox-exec`, but it is deprecated, and Apple does not document its profiles."""
    if sys.platform != "linux":
        return "it needs Linux; use --sandbox docker"
    if not shutil.which("bwrap"):
        return "bubblewrap is not installed; install that package, or use --sandbox docker"
    return (
        "bubblewrap may not make namespaces; allow unprivileged user namespaces (on Ubuntu, with an AppArmor "
        "profile for bwrap), or use --sandbox docker"
    )


def _tool_paths(folders: Iterable[Path], guarded: list[Path]) -> set[Path]:
    exposing = {path for other in guarded for path in (other, *other.parents)}

    def is_safe(path: Path) -> bool:
        return path.resolve() not in exposing

    folders = {folder for folder in folders if folder.is_dir() and is_safe(folder)}
    folders |= {target for folder in folders for target in _link_targets(folder) if is_safe(target)}
    paths = set(folders)
    for folder in folders:
        if is_safe(folder.parent):
            parts = _TOOL_PARTS + _GO_PARTS * (folder.parent / "go.env").exists()
            paths |= {part for name in parts if (part := folder.parent / name).exists() and is_safe(part)}
    return paths


def _link_targets(folder: Path) -> Iterator[Path]:
    """The folders that links lead through, such as that of a virtual environment's real Python."""
    if folder.resolve() in (Path("/usr/bin"), Path("/usr/sbin")) or not os.access(folder, os.R_OK):
        return
    for path in folder.iterdir():
        for _ in range(_MOST_LINKS):
            if not (path.is_symlink() and path.is_file()):
                break
            path = Path(os.path.normpath(path.parent / path.readlink()))
            yield path.parent


def _within(path: Path, folders: Iterable[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)
