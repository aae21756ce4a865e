"""Start git so that it runs no other program, reaches no remote and needs no identity."""

import errno
import os
import subprocess
from collections.abc import Generator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

NAME, EMAIL = "Countersign", "countersign@localhost"

_VARIABLES = {
    "GIT_AUTHOR_NAME": NAME,
    "GIT_AUTHOR_EMAIL": EMAIL,
    "GIT_COMMITTER_NAME": NAME,
    "GIT_COMMITTER_EMAIL": EMAIL,
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    # Older releases ignore the line above; with no protocol allowed, their fetch cannot start.
    "GIT_ALLOW_PROTOCOL": "none",
}
_SETTINGS = {
    "core.hooksPath": os.devnull,
    # Before 2.35 "false" would be the name of a program.
    "core.fsmonitor": "",
    "core.filesRefLockTimeout": "10000",
    "core.packedRefsTimeout": "10000",
}
# These say where git and its settings are. Any other GIT_ variable could point it at another repository.
_INHERITED = ("GIT_CONFIG_", "GIT_EXEC_PATH", "GIT_CEILING_DIRECTORIES", "GIT_DISCOVERY_", "GIT_PYTHON_")
_FULL_DISK = ("No space left on device", "Out of diskspace", "quota exceeded")


class GitError(Exception):
    """Git failed. The text is one line."""


class DiskFull(Exception):
    """The host has no room. It is no `GitError`, since going on past it would lose work."""


@dataclass(frozen=True)
class Git:
    """Git as seen from one folder. Every call is a process of its own, so threads may share it."""

    folder: Path
    variables: Mapping[str, str] = field(default_factory=dict[str, str])
    settings: Mapping[str, str] = field(default_factory=dict[str, str])

    def with_variables(self, **variables: str) -> "Git":
        return replace(self, variables={**self.variables, **variables})

    def run(self, *args: str, stdin: bytes = b"") -> bytes:
        done = self.attempt(*args, stdin=stdin)
        if done.returncode:
            raise failure(done)
        return done.stdout

    def text(self, *args: str, stdin: bytes = b"") -> str:
        return decode(self.run(*args, stdin=stdin)).removesuffix("\n")

    def fields(self, *args: str, stdin: bytes = b"") -> list[str]:
        """The parts of an output that `-z` ended with NULs."""
        return decode(self.run(*args, stdin=stdin)).split("\0")[:-1]

    def attempt(self, *args: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        started = self.start(*args)
        output, errors = started.proc.communicate(stdin)
        return subprocess.CompletedProcess(args, started.proc.returncode, output, errors)

    def start(self, *args: str) -> Any:
        """GitPython's handle, which ends the process in its `proc` when it is dropped."""
        # Importing GitPython starts a process, which `--help` should not wait for.
        import git

        try:
            return cast(Any, git.Git(self.folder)).execute(
                [*self._program(), *args],
                istream=subprocess.PIPE,
                as_process=True,
                env={**_VARIABLES, **self.variables},
                # Ctrl-C is for the run, which still needs git in order to save its work.
                start_new_session=True,
            )
        except (git.GitCommandNotFound, OSError, ValueError) as error:
            raise GitError(f"git {args[0]} could not start: {one_line(str(error))}") from error

    def _program(self) -> list[str]:
        # GitPython can add to the environment but not take from it.
        unwanted = [
            f"-u{name}"
            for name in list(os.environ)
            if name.startswith("GIT_")
            and not name.startswith(_INHERITED)
            and name not in _VARIABLES
            and name not in self.variables
        ]
        settings = [
            part for pair in {**_SETTINGS, **self.settings}.items() for part in ("-c", "=".join(pair))
        ]
        # GitPython falls back on the current folder when its own is gone; -C fails instead.
        return [*(["env", *unwanted] if unwanted else []), "git", "-C", str(self.folder), *settings]


def failure(done: subprocess.CompletedProcess[bytes]) -> GitError | DiskFull:
    said = done.stderr.decode(errors="replace")
    if any(sign in said for sign in _FULL_DISK):
        return DiskFull(f"git {done.args[0]} failed: No space left on device")
    return GitError(f"git {done.args[0]} failed: {one_line(said) or f'exit status {done.returncode}'}")


def one_line(text: str) -> str:
    """Git's messages quote file names, which an agent may have chosen."""
    return " ".join("".join(char if char.isprintable() else " " for char in text).split())[:400]


def decode(raw: bytes) -> str:
    return raw.decode(errors="surrogateescape")


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


@contextmanager
def scratch() -> Generator[Path]:
    """A temporary folder. Trouble with files inside the block is raised as git's own would be."""
    try:
        with TemporaryDirectory(prefix="countersign-git-") as folder:
            yield Path(folder)
    except OSError as error:
        raise file_failure(error) from error


def file_failure(error: OSError) -> GitError | DiskFull:
    kind = DiskFull if error.errno in (errno.ENOSPC, errno.EDQUOT) else GitError
    return kind(f"git's working files failed: {one_line(str(error))}")
