"""A Python with pytest and nothing else, for local sandboxes. Beside our dependencies' plug-ins, pytest
takes ten times as long to start."""

import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

PYTEST_NEEDS = ("pytest", "_pytest", "py", "pluggy", "iniconfig", "packaging", "pygments")
SYSTEMS_PYTHON = Path("/usr/bin/python{}.{}".format(*sys.version_info))
"""A distribution's build is optimised, and takes a third less time than one of pyenv's."""
NO_COLLECTING = """\
import atexit, gc; gc.disable(); atexit.register(gc.freeze)
import os; os.environ.setdefault("PYTEST_ADDOPTS", "-p no:unraisableexception")
"""
"""A short run of pytest spends a quarter of its time collecting garbage, much of it for that plug-in."""


def install(folder):
    """Returns the folder to put on PATH."""
    python = SYSTEMS_PYTHON if SYSTEMS_PYTHON.exists() else sys.executable
    subprocess.run([python, "-m", "venv", "--without-pip", folder], check=True)
    packages = next(folder.glob("lib/python*/site-packages"))
    (packages / "no_collecting.pth").write_text(NO_COLLECTING)
    for name in PYTEST_NEEDS:
        source = Path(find_spec(name).origin)
        if source.name == "__init__.py":
            shutil.copytree(source.parent, packages / name)
        else:
            shutil.copy2(source, packages)
    for metadata in Path(find_spec("pluggy").origin).parents[1].glob("pluggy-*.dist-info"):
        shutil.copytree(metadata, packages / metadata.name)  # The header of a run gives its version.
    (folder / "bin/pytest").write_text('#!/bin/sh\nexec python3 -P -m pytest "$@"\n')
    (folder / "bin/pytest").chmod(0o755)
    return folder / "bin"
