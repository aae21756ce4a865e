"""Docker images for the tests, built from Debian's packages so that no registry is needed."""

import contextlib
import fcntl
import functools
import hashlib
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from countersign.sandboxes.backends.bubblewrap import find_bubblewrap

MARKER = "/etc/countersign-test-image"
"""Exists only in these images. A destructive command starts with `test -f MARKER &&`."""

BASE_PACKAGES = ("git", "procps", "python3", "python3-pytest")
QUICK_DPKG = ("force-unsafe-io", "path-exclude=/usr/share/doc/*", "path-exclude=/usr/share/locale/*")


@functools.cache
def docker_available():
    try:
        return subprocess.run(["docker", "version"], capture_output=True, timeout=30).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False


@functools.cache
def has_bubblewrap():
    return find_bubblewrap((), ()) is not None


def test_image():
    """An image with bash, git, python3, pytest and procps."""
    return image_with("base", ())


test_image.__test__ = False  # pytest would collect it from every module that imports it.


def image_with(name, packages, then="true"):
    """The test image plus more Debian packages. The tag changes with the list, so none goes stale."""
    if not docker_available():
        pytest.skip("needs Docker")
    include = ",".join(sorted({*BASE_PACKAGES, *packages}))
    tag = f"countersign-test-{name}:{hashlib.sha256(include.encode()).hexdigest()[:12]}"
    _build_once(tag, include, then)
    return tag


@functools.cache
def _build_once(tag, include, then):
    with _alone_if_missing(tag) as is_missing:
        if not is_missing:
            return
        # Through a file, not a pipe: a build that fails halfway must not leave an image behind.
        with tempfile.TemporaryFile() as archive:
            options = ["--quiet", "--variant=minbase", f"--include={include}"]
            options += [f"--dpkgopt={option}" for option in QUICK_DPKG]
            last = shlex.quote(f"touch {MARKER} && {then}")
            options += [f'--customize-hook=chroot "$1" env -i HOME=/root PATH=/usr/bin sh -c {last}']
            subprocess.run(["mmdebstrap", *options, "bookworm", "-"], stdout=archive, check=True)
            archive.seek(0)
            subprocess.run(["docker", "import", "-", tag], stdin=archive, stdout=subprocess.PIPE, check=True)


FILL_GOS_CACHE = (
    "cd $(mktemp -d) && go mod init a && echo 'package a; import _ \"testing\"' >a_test.go && go test >&2"
)
"""Or `go test` would vet the standard library anew in each sandbox, which takes six times as long."""
SHARE_RUSTS_LIBRARY = "mkdir /.cargo && echo 'build.rustflags = [\"-Cprefer-dynamic\"]' >/.cargo/config.toml"
"""To link the standard library into a test takes half of `cargo test`."""


def runners_image():
    """With go, cargo, javac, node, jest and tsc as well."""
    packages = ("cargo", "golang-go", "jest", "make", "node-typescript", "nodejs", "openjdk-17-jdk-headless")
    return image_with("runners", packages, then=f"{FILL_GOS_CACHE} && {SHARE_RUSTS_LIBRARY}")


POSTGRES_ENTRYPOINT = """#!/bin/bash
set -e
[[ $POSTGRES_PASSWORD || $POSTGRES_HOST_AUTH_METHOD == trust ]] || { echo "Error: no password"; exit 1; }
PATH=$(echo /usr/lib/postgresql/*/bin):$PATH
if ((UID == 0)); then
    chown postgres /data && chmod 700 /data
    exec setpriv --reuid=postgres --regid=postgres --init-groups "$0" "$@"
fi
initdb --no-sync --auth=trust /data
pg_ctl -D /data -o "-c listen_addresses=" start
[[ ! $POSTGRES_DB ]] || createdb "$POSTGRES_DB"
pg_ctl -D /data stop
PGDATA=/data exec "$@"
"""


@functools.cache
def postgres_image():
    """The test image with Debian's Postgres. Run as a service, it starts in the official image's stages."""
    base = test_image()
    tag = (
        f"countersign-test-postgres:{hashlib.sha256((base + POSTGRES_ENTRYPOINT).encode()).hexdigest()[:12]}"
    )
    install = (
        "apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "
        'postgresql && service postgresql stop && printf %s "$0" >/entrypoint && chmod +x /entrypoint'
    )
    settings = ('ENTRYPOINT ["/entrypoint"]', 'CMD ["postgres"]', "EXPOSE 5432", "VOLUME /data")
    with _alone_if_missing(tag) as is_missing:
        if is_missing:
            container = _docker("create", base, "sh", "-c", install, POSTGRES_ENTRYPOINT)
            try:
                _docker("start", "--attach", container)
                _docker("commit", *(f"--change={line}" for line in settings), container, tag)
            finally:
                _docker("rm", "--force", container)
    return tag


def _docker(*arguments):
    return subprocess.run(
        ["docker", *arguments], stdout=subprocess.PIPE, text=True, check=True
    ).stdout.strip()


@contextlib.contextmanager
def _alone_if_missing(tag):
    """Says whether the image is missing, and keeps other processes from building it meanwhile."""
    with (Path(tempfile.gettempdir()) / f"{tag}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield subprocess.run(["docker", "image", "inspect", tag], capture_output=True).returncode != 0


if __name__ == "__main__":
    wanted = (runners_image, postgres_image) if "--all" in sys.argv else (test_image,)
    with ThreadPoolExecutor() as pool:
        print(*pool.map(lambda build: build(), wanted))
