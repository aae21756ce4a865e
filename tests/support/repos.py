"""Small real repositories, made without the user's git settings."""

import os
import subprocess
from pathlib import Path

SETTINGS = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_AUTHOR_NAME": "Test",
    "GIT_AUTHOR_EMAIL": "test@example.invalid",
    "GIT_COMMITTER_NAME": "Test",
    "GIT_COMMITTER_EMAIL": "test@example.invalid",
    "XDG_CONFIG_HOME": os.devnull,
}


def git(path, *args) -> str:
    """Run git in `path` and return its output, without the last newline."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    done = subprocess.run(
        ["git", "-C", path, *args], env=environment | SETTINGS, stdin=subprocess.DEVNULL, capture_output=True
    )
    assert done.returncode == 0, os.fsdecode(done.stderr or done.stdout)
    return os.fsdecode(done.stdout).removesuffix("\n")


def write_files(folder, files: dict[str, str | bytes]) -> None:
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def make_repo(folder, files: dict[str, str | bytes], object_format="sha1") -> Path:
    """A repository with these files in one commit on `main`."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "--quiet", "--initial-branch=main", f"--object-format={object_format}")
    write_files(folder, files)
    git(folder, "add", "--all", "--force")
    git(folder, "commit", "--quiet", "--allow-empty", "--message=Start")
    return folder
