"""Docker images for the tests, built from Debian's packages so that no registry is needed."""

import fcntl
import functools
import hashlib
import subprocess
import tempfile
from pathlib import Path

MARKER = "/etc/countersign-test-image"
"""Exists only in these images. A destructive command starts with `test -f MARKER &&`."""

BASE_PACKAGES = ("git", "procps", "python3", "python3-pytest")


@functools.cache
def docker_available():
    try:
        return subprocess.run(["docker", "version"], capture_output=True, timeout=30).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False


def test_image():
    """An image with bash, git, python3, pytest and procps."""
    return image_with("base", ())


test_image.__test__ = False  # pytest would collect it from every module that imports it.


def image_with(name, packages):
    """The test image plus more Debian packages. The tag changes with the list, so none goes stale."""
    include = ",".join(sorted({*BASE_PACKAGES, *packages}))
    tag = f"countersign-test-{name}:{hashlib.sha256(include.encode()).hexdigest()[:12]}"
    _build_once(tag, include)
    return tag


@functools.cache
def _build_once(tag, include):
    with (Path(tempfile.gettempdir()) / f"{tag}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if subprocess.run(["docker", "image", "inspect", tag], capture_output=True).returncode == 0:
            return
        # Through a file, not a pipe: a build that fails halfway must not leave an image behind.
        with tempfile.TemporaryFile() as archive:
            options = ["--quiet", "--variant=minbase", f"--include={include}"]
            mark = f'--customize-hook=touch "$1"{MARKER}'
            subprocess.run(["mmdebstrap", *options, mark, "bookworm", "-"], stdout=archive, check=True)
            archive.seek(0)
            subprocess.run(["docker", "import", "-", tag], stdin=archive, stdout=subprocess.PIPE, check=True)


def runners_image():
    """With go, cargo, node and jest as well."""
    return image_with("runners", ("cargo", "golang-go", "jest", "make", "nodejs"))


if __name__ == "__main__":
    print(test_image())
