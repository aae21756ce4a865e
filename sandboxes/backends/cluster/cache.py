"""Names for a repository's set-up images on workers.

Each holds a random generation. So the cache can be emptied with no worker in reach: the next run starts a new
generation, and every worker that it meets deletes the older ones.
"""

import platform
import secrets
import shutil
from pathlib import Path

from ...git import Repository
from ..host import digest, store_id


def tag_prefix(repository: Repository) -> str:
    """`OWNER-GENERATION-`. Two machines may well have their repositories at one path."""
    folder = _folder(repository)
    folder.mkdir(parents=True, exist_ok=True)
    if not any(folder.iterdir()):
        (folder / secrets.token_hex(6)).touch()
    return f"{digest(platform.node(), store_id(repository))}-{min(folder.iterdir()).name}-"


def is_outdated(tag: str, prefix: str) -> bool:
    return tag.startswith(f"{prefix.partition('-')[0]}-") and not tag.startswith(prefix)


def drop_layers(repository: Repository) -> None:
    shutil.rmtree(_folder(repository), ignore_errors=True)


def _folder(repository: Repository) -> Path:
    return repository.store / "cluster-generation"
