"""Trees on their way to and from a sandbox."""

from collections.abc import Iterable

from .objects import SUBMODULE, Objects
from .process import GitError

# A pack file for each command would soon slow every read, and loose files are slow to write in bulk.
_MOST_LOOSE_OBJECTS = 200


def make_pack(objects: Objects, revision: str, tree: str, known: Iterable[str]) -> bytes:
    wanted = "".join([f"{tree}\n", *(f"^{other}\n" for other in known)])
    listing = objects.git.run("rev-list", "--objects", "--no-object-names", "--stdin", stdin=wanted.encode())
    if revision != tree:
        listing = f"{revision}\n".encode() + listing
    # The pack crosses a local pipe, so a search for deltas would cost more time than it saves.
    options = ("--stdout", "--quiet", "--window=0", "--compression=1", "--delta-base-offset")
    return objects.git.run("pack-objects", *options, stdin=listing)


def store_pack(objects: Objects, pack: bytes) -> None:
    if int.from_bytes(pack[8:12]) > _MOST_LOOSE_OBJECTS:
        objects.git.run("index-pack", "--stdin", "--strict", "--fix-thin", stdin=pack)
    elif pack:
        objects.git.run("unpack-objects", "-q", "--strict", stdin=pack)


def require_complete(objects: Objects, tree: str, complete: str) -> None:
    """Raise unless all of `tree` is stored. Only what it does not share with `complete` is looked at."""
    blobs = {
        entry.oid
        for _, entry in objects.differences(complete, tree).values()
        if entry and entry.mode != SUBMODULE
    }
    kinds = [kind for _, kind in objects.look_up([tree, *blobs])]
    if kinds != ["tree", *["blob"] * len(blobs)]:
        raise GitError(f"the sandbox did not send a whole tree for {tree}")
