"""An image for the demo, by whichever way this machine has."""

import shutil
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import closing, suppress

import docker
from docker.errors import DockerException, ImageNotFound

PULLED = "python:3.12"
BUILT = "countersign-demo:bookworm"


def usable_image(say: Callable[[str], None]) -> str | None:
    """One that is here, else a pulled one, else one built from Debian's packages. None without Docker."""
    with suppress(DockerException, OSError), closing(docker.from_env()) as client:
        for name in (BUILT, PULLED):
            with suppress(ImageNotFound):
                client.images.get(name)
                return name
        say(f"Pulling {PULLED}, once. To do without it, pass --sandbox local.")
        with suppress(DockerException, OSError):
            client.images.pull(PULLED)
            return PULLED
        if shutil.which("mmdebstrap"):
            say("It cannot be pulled. Building an image from Debian's packages instead, once.")
            return _build(client)
    return None


def _build(client: docker.DockerClient) -> str | None:
    command = ("mmdebstrap", "--quiet", "--variant=minbase", "--include=git,procps,python3", "bookworm", "-")
    with tempfile.NamedTemporaryFile() as archive:
        if subprocess.run(command, stdin=subprocess.DEVNULL, stdout=archive, check=False).returncode:
            return None
        name, _, tag = BUILT.partition(":")
        client.api.import_image_from_file(archive.name, repository=name, tag=tag)
    client.images.get(BUILT)
    return BUILT
