"""Give a tree's files new contents, at a cost that depends on those files and not on the tree."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from .objects import FILE, PROGRAM, Objects
from .process import GitError, decode, one_line

_FOLDER = "40000"


class Content(NamedTuple):
    mode: str
    data: bytes


def rewrite(objects: Objects, tree: str, contents: Mapping[str, Content]) -> str:
    """Each path must be a plain file there already. So no name is new, and none needs checking."""
    wanted: defaultdict[str, dict[str, Content]] = defaultdict(dict)
    for path, content in contents.items():
        name, _, rest = path.partition("/")
        wanted[name][rest] = content

    def replace(entry: re.Match[bytes]) -> bytes:
        mode, name, oid = entry[1].decode(), decode(entry[2]), entry[3].hex()
        if not (inside := wanted.pop(name, None)):
            return entry[0]
        if mode == _FOLDER:
            oid = rewrite(objects, oid, inside)
        elif inside.keys() == {""} and {mode, inside[""].mode} <= {FILE, PROGRAM}:
            mode, oid = inside[""].mode, objects.write("blob", inside[""].data)
        else:
            raise GitError(f"{one_line(name)} is not a plain file")
        return b"%s %s\0%s" % (mode.encode(), entry[2], bytes.fromhex(oid))

    entries = re.sub(rb"(?s)(\d+) ([^\0]+)\0(.{%d})" % (len(tree) // 2), replace, objects.read(tree, "tree"))
    if wanted:
        raise GitError(f"the tree has no file {one_line(min(wanted))}")
    return objects.write("tree", entries)
