"""A three-way merge of trees. Git's own needs a work tree before 2.38, and takes no base before 2.40."""

from collections.abc import Collection, Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from .objects import FILE, PROGRAM, Entry, Objects
from .process import failure, scratch

_Files = dict[str, Entry]


class Merge(NamedTuple):
    """Either the merged tree, or the paths that conflict."""

    tree: str | None
    conflicts: tuple[str, ...] = ()


def merge(objects: Objects, base: str, ours: str, theirs: str) -> Merge:
    if base == ours or ours == theirs:
        return Merge(tree=theirs)
    if base == theirs:
        return Merge(tree=ours)
    old, left, right = (dict(objects.files(tree)) for tree in (base, ours, theirs))
    our_renames, their_renames = _renames(objects, base, ours), _renames(objects, base, theirs)
    conflicts = _follow(our_renames, old, right) | _follow(their_renames, old, left)
    merged: _Files = {}
    for path in left.keys() | right.keys():
        before, one, other = old.get(path), left.get(path), right.get(path)
        if before == other or one == other:
            entry = one
        elif before == one:
            entry = other
        elif not (entry := before and one and other and _merge_file(objects, before, one, other)):
            conflicts.add(path)
        if entry:
            merged[path] = entry
    current = objects.files(ours)
    conflicts |= _files_that_are_folders(merged.keys())
    if conflicts:
        return Merge(tree=None, conflicts=tuple(sorted(conflicts)))
    edits = {
        path: merged.get(path) for path in merged.keys() | current if merged.get(path) != current.get(path)
    }
    return Merge(tree=objects.update(ours, edits))


def _renames(objects: Objects, old: str, new: str) -> dict[str, str]:
    fields = objects.git.fields(
        "diff-tree", "-r", "-z", "--find-renames", "--no-rename-empty", "--diff-filter=R", old, new
    )
    return dict(zip(fields[1::3], fields[2::3], strict=True))


def _follow(renames: Mapping[str, str], base: _Files, other: _Files) -> set[str]:
    """Make one side's renames in the base and the other side too. Returns those that cannot be made."""
    conflicts: set[str] = set()
    for source, target in renames.items():
        if source in other and target not in other:
            base[target], other[target] = base.pop(source), other.pop(source)
        elif source not in other and target not in other:
            conflicts.add(source)
        elif source not in other and source in base:
            base[target] = base.pop(source)
    return conflicts


def _merge_file(objects: Objects, base: Entry, ours: Entry, theirs: Entry) -> Entry | None:
    if not {base.mode, ours.mode, theirs.mode} <= {FILE, PROGRAM}:
        return None
    mode = theirs.mode if ours.mode == base.mode else ours.mode
    if base.oid == ours.oid:
        return Entry(mode, theirs.oid)
    if theirs.oid in (base.oid, ours.oid):
        return Entry(mode, ours.oid)
    with scratch() as folder:
        versions = {folder / "ours": ours, folder / "base": base, folder / "theirs": theirs}
        for file, entry in versions.items():
            file.write_bytes(objects.read(entry.oid))
        done = objects.git.attempt("merge-file", "--stdout", *map(str, versions))
    if done.returncode == 0:
        return Entry(mode, objects.write_contents([done.stdout])[0])
    # The status counts the conflicts, up to 127.
    if 0 < done.returncode < 128 or b"Cannot merge binary" in done.stderr:
        return None
    raise failure(done)


def _files_that_are_folders(paths: Collection[str]) -> set[str]:
    parents = {path.rpartition("/")[0] for path in paths}
    folders = parents | {str(folder) for parent in parents for folder in PurePosixPath(parent).parents}
    return folders.intersection(paths)
