"""The host's side of git: trees, refs, merges and packs, with the user's checkout left as it is."""

from .merge import Merge
from .objects import Change, Entry
from .process import DiskFull, GitError
from .repository import Repository

__all__ = ["Change", "DiskFull", "Entry", "GitError", "Merge", "Repository"]
