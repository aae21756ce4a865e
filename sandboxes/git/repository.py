"""The user's repository, as the rest of the program sees it."""

import re
import threading
from collections.abc import Collection, Generator, Iterable, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path

from ..refusal import Refusal
from . import checkout, packs
from .batch_process import BatchProcess
from .history import History
from .merge import Merge, merge
from .objects import FILE, SUBMODULE, Change, Entry, Objects
from .process import Git, GitError, decode, encode, one_line
from .sizes import Size, size_of

# A ref or an id, and none of git's other ways to name a revision, such as `:/text` or `@{upstream}`.
_PLAIN_NAME = re.compile(r"(?!-|.*(\.\.|@\{))[^\x00-\x20\x7f~^:?*\[\\\ud800-\udfff]{1,1000}")


@dataclass
class _Keeper:
    """A ref to a chain of commits, each of which holds one more object."""

    ref: str
    tip: str | None
    kept: set[str] = field(default_factory=set[str])


class Repository:
    """Adds objects and refs, and changes nothing else. Threads may share one.

    Wherever a tree is taken, a commit or a ref works too. Bytes in a path that are not UTF-8 are carried
    as lone surrogates, as in `os.fsdecode`.
    """

    def __init__(self, root: Path, git_folder: Path, common_folder: Path) -> None:
        self.root = root
        self.store = common_folder / "countersign"
        self._git = Git(root, {"GIT_DIR": str(git_folder), "GIT_WORK_TREE": str(root)})
        self.object_format = self._git.text("rev-parse", "--show-object-format")
        sharing = self._git.text("config", "--default=umask", "core.sharedRepository") or "group"
        self._objects = Objects(common_folder / "objects", self.object_format, sharing)
        self.empty_tree = self._objects.empty_tree
        self._last_complete_tree = self.empty_tree
        self._tree_of_id = lru_cache(maxsize=4096)(self._peel)
        # Each new sandbox asks for the whole base, and most for the same change to it.
        self._make_pack = lru_cache(maxsize=4)(partial(packs.make_pack, self._objects))
        self._keeping = threading.Lock()
        self._keeper: _Keeper | None = None
        self._ref_writer = BatchProcess(self._git, "update-ref", "--no-deref", "--stdin", "-z")

    @classmethod
    def open(cls, path: Path | str) -> "Repository":
        repository = cls(*checkout.locate(Path(path)))
        if repository.resolve("HEAD") is None:
            raise Refusal(f"{one_line(str(repository.root))} has no commits; commit your files first.")
        return repository

    # The checkout

    def head(self) -> str:
        return self._git.text("rev-parse", "--verify", "HEAD^{commit}")

    def has_uncommitted(self) -> bool:
        return checkout.has_uncommitted(self._git)

    def uncommitted_files(self) -> dict[str, str | None]:
        """Each new or changed file, with the name of the filter that git would store it through."""
        return checkout.uncommitted_files(self._git)

    def commit_uncommitted(self, leave_out: Collection[str] = ()) -> str:
        """A commit on top of HEAD with what `git add -A` would stage, but that no filter is run.

        The files to leave out are as HEAD has them, even if they are staged.
        """
        head = self.head()
        tree = self.take(checkout.uncommitted_tree(self._git, leave_out), head, leave_out)
        return self.commit(tree, [head], "Take uncommitted changes")

    def is_checked_out(self, branch: str) -> bool:
        ref = branch if branch.startswith("refs/") else f"refs/heads/{branch}"
        return f"branch {ref}" in self._git.text("worktree", "list", "--porcelain").split("\n")

    def remotes(self) -> dict[str, str]:
        names = self._git.text("remote").splitlines()
        return {name: self._git.text("remote", "get-url", "--", name) for name in names}

    # Reading trees

    def resolve(self, name: str) -> str | None:
        """The commit that a ref or an abbreviated id names. Any text is safe to pass."""
        if not _PLAIN_NAME.fullmatch(name):
            return None
        done = self._git.attempt("rev-parse", "--verify", "--quiet", f"{name}^{{commit}}")
        return None if done.returncode else done.stdout.decode().strip()

    def tree_of(self, rev: str) -> str:
        return self._tree_of_id(self._id_of(rev))

    def _id_of(self, rev: str) -> str:
        if self._objects.is_id(rev):
            return rev
        return self._git.text("rev-parse", "--verify", "--end-of-options", rev)

    def _peel(self, oid: str, kind: str = "tree") -> str:
        [(peeled, found)] = self._objects.look_up([f"{oid}^{{{kind}}}"])
        if found != kind:
            raise GitError(f"git has no {kind} for {oid}")
        return peeled

    def files(self, tree: str) -> Mapping[str, Entry]:
        """Every file, symbolic link and submodule, by its path."""
        return self._objects.files(self.tree_of(tree))

    def read(self, tree: str, path: str) -> bytes | None:
        """A file's content or a link's target. None for a folder, a submodule or nothing."""
        entry = self.files(tree).get(path)
        return self._objects.read(entry.oid) if entry and entry.mode != SUBMODULE else None

    def filters(self, tree: str, paths: Iterable[str]) -> dict[str, str | None]:
        """The name of the filter that git would store each path through, in a checkout of this tree."""
        return checkout.filters_in(self._git, self.tree_of(tree), paths)

    def marked_generated(self, tree: str, paths: Iterable[str]) -> set[str]:
        """Those that this tree's attributes call `linguist-generated`."""
        values = checkout.attribute_in(self._git, self.tree_of(tree), "linguist-generated", paths)
        return {path for path, value in values.items() if value in ("set", "true")}

    def in_history(self, commit: str, oids: Iterable[str]) -> set[str]:
        """Those objects that this commit, or one behind it, holds."""
        options = ("--objects", "--no-object-names", "--missing=allow-any")
        return set(oids).intersection(self._git.text("rev-list", *options, self._id_of(commit)).split())

    def ever_held(self, commit: str, path: str, since: str | None = None) -> bool:
        options = ("--max-count=1", "--full-history", *self._span(since, commit))
        return bool(self._git.text("--literal-pathspecs", "rev-list", *options, "--", path))

    def ever_said(self, commit: str, text: str, since: str | None = None) -> bool:
        """Whether this commit, or one behind it and not behind `since`, put the text into some file."""
        options = (
            "--max-count=1",
            "--format=%H",
            "--no-patch",
            "--no-show-signature",
            "--no-textconv",
            "--root",
        )
        return bool(self._git.text("log", "-m", *options, f"-S{text}", *self._span(since, commit), "--"))

    def _span(self, since: str | None, commit: str) -> list[str]:
        return [self._id_of(commit), *([f"^{self._id_of(since)}"] if since else [])]

    def changes(self, old: str, new: str) -> tuple[Change, ...]:
        differences = self._objects.differences(self.tree_of(old), self.tree_of(new))
        return tuple(
            Change(path=path, kind="added" if not before else "modified" if after else "deleted")
            for path, (before, after) in differences.items()
        )

    def diff(self, old: str, new: str, paths: Iterable[str] = ()) -> str:
        return self._objects.diff(self.tree_of(old), self.tree_of(new), sorted(set(paths)))

    def size(self, old: str, new: str) -> Size:
        return size_of(self._objects, self.tree_of(old), self.tree_of(new))

    def texts_in(self, tree: str, texts: Iterable[str]) -> set[str]:
        """Those that some line of a text file holds."""
        if not (lines := [text for text in texts if text and "\n" not in text]):
            return set()
        search = ("grep", "-I", "-h", "--fixed-strings", "-f", "-", self.tree_of(tree))
        found = decode(self._objects.git.attempt(*search, stdin=encode("\n".join(lines))).stdout)
        return {text for text in lines if text in found}

    def files_with(self, tree: str, words: Collection[str]) -> list[str]:
        """The text files that hold any of these as a whole word."""
        if not (lines := [word for word in words if word and "\n" not in word]):
            return []
        search = ("grep", "-Ilwz", "--fixed-strings", "-f", "-", self.tree_of(tree))
        found = decode(self._objects.git.attempt(*search, stdin=encode("\n".join(lines))).stdout)
        return [name.partition(":")[2] for name in found.split("\0")[:-1]]

    # Making trees and commits

    def edit(self, tree: str, contents: Mapping[str, bytes | None]) -> str:
        """The tree with these contents, where None deletes. A file that was there keeps its mode."""
        files = self.files(tree)
        written = {path: content for path, content in contents.items() if content is not None}
        entries: dict[str, Entry | None] = {path: None for path in contents if path in files}
        for path, oid in zip(written, self._objects.write_contents(written.values()), strict=True):
            kept = path in files and files[path].mode != SUBMODULE
            entries[path] = Entry(files[path].mode if kept else FILE, oid)
        return self.keep(self._objects.update(self.tree_of(tree), entries))

    def take(self, tree: str, source: str, paths: Iterable[str]) -> str:
        """The tree with these files or folders as `source` has them."""
        wanted = {path.rstrip("/") for path in paths}
        folders = tuple(f"{path}/" for path in wanted)
        tree = self.tree_of(tree)
        differences = self._objects.differences(tree, self.tree_of(source))
        entries = {
            path: entry
            for path, (_, entry) in differences.items()
            if path in wanted or path.startswith(folders)
        }
        return self.keep(self._objects.update(tree, entries))

    def store_folder(self, folder: Path) -> str:
        """A tree of a host folder, byte for byte. Ignore rules play no part; `.git` is left out."""
        return self.keep(checkout.folder_tree(self._objects, folder))

    def merge(self, base: str, ours: str, theirs: str) -> Merge:
        merged = merge(self._objects, self.tree_of(base), self.tree_of(ours), self.tree_of(theirs))
        return Merge(self.keep(merged.tree)) if merged.tree else merged

    def commit(self, tree: str, parents: Sequence[str], message: str) -> str:
        commits = dict.fromkeys(self._peel(self._id_of(parent), "commit") for parent in parents)
        text = message.replace("\0", "").rstrip("\n").encode(errors="replace") + b"\n"
        return self.keep(self._objects.commit(self._stored(self.tree_of(tree)), commits, text))

    def _stored(self, tree: str) -> str:
        """Git reads the empty tree without storing it, but `git fsck` wants whatever a ref leads to."""
        return self._objects.git.text("mktree") if tree == self.empty_tree else tree

    # Refs

    def refs(self, prefix: str) -> dict[str, str]:
        """The id under each full ref name that starts with `prefix`."""
        folder = prefix.rpartition("/")[0] or "refs"
        lines = self._git.run("for-each-ref", "--format=%(refname) %(objectname)", "--", folder)
        pairs = (decode(line).split(" ") for line in lines.splitlines())
        return {name: oid for name, oid in pairs if name.startswith(prefix)}

    def set_ref(self, name: str, oid: str) -> None:
        self._require_movable(name)
        request = f"start\0update {name}\0{self._id_of(oid)}\0\0commit\0"
        self._ref_writer.ask(encode(request), b"commit: ok\n")

    def try_ref(self, name: str) -> None:
        """Raise the GitError that setting this ref would, and change nothing."""
        request = f"start\0update {name}\0{self.head()}\0\0prepare\0abort\0"
        self._git.run("update-ref", "--no-deref", "--stdin", "-z", stdin=encode(request))

    def delete_ref(self, name: str) -> None:
        self._require_movable(name)
        self._git.run("update-ref", "--no-deref", "-d", name)

    def _require_movable(self, name: str) -> None:
        if not name.startswith("refs/") or "\0" in name:
            raise GitError(f"{one_line(name)} is not a full ref name")
        if name.startswith("refs/heads/") and self.is_checked_out(name):
            raise GitError(f"{one_line(name)} is checked out; switch that checkout to another branch.")

    # Against `git gc`

    @contextmanager
    def keeping(self, ref: str) -> Generator[None]:
        """In this block, each tree or commit that is made or received goes under `ref` at once."""
        self._keeper = _Keeper(ref, self.resolve(ref))
        try:
            yield
        finally:
            with self._keeping:
                self._keeper = None

    def keep(self, oid: str) -> str:
        """Add a tree or a commit to what is being kept, if anything is. Returns its id."""
        with self._keeping:
            if (keeper := self._keeper) and oid not in keeper.kept:
                tree = self.tree_of(oid)
                parents = filter(None, (keeper.tip, oid if oid != tree else None))
                folder = self._objects.folder_of([self._stored(tree)])
                tip = self._objects.commit(folder, parents, b"Keep what a run needs\n")
                self.set_ref(keeper.ref, tip)
                keeper.tip = tip
                keeper.kept |= {oid, tree}
        return oid

    # To and from sandboxes

    def pack(self, revision: str, known: Iterable[str] = ()) -> bytes:
        """A commit or tree with all its files and no history, less what the `known` trees hold."""
        oid = self._id_of(revision)
        return self._make_pack(oid, self.tree_of(oid), tuple(map(self.tree_of, known)))

    def history(self, base: str) -> History:
        return History(self._objects, self._git, self.store, self._id_of(base))

    def receive(self, pack: bytes, tree: str) -> None:
        """Store untrusted objects. Raises GitError unless they are well formed and complete `tree`."""
        if not self._objects.is_id(tree):
            raise GitError(f"the sandbox named no tree: {one_line(tree)}")
        packs.store_pack(self._objects, pack)
        packs.require_complete(self._objects, tree, self._last_complete_tree)
        self._last_complete_tree = self.keep(tree)

    def submodules(self, tree: str) -> Mapping[str, bytes]:
        """A tar to unpack in each submodule's folder. A nested one follows its parent, under its full path.

        One whose recorded commit is not in the user's checkout is left out.
        """
        tars: dict[str, bytes] = {}
        for path, entry in self.files(tree).items():
            inner = self._submodule_at(path) if entry.mode == SUBMODULE else None
            if inner and inner.resolve(entry.oid):
                tars[path] = inner._objects.git.run("archive", "--format=tar", entry.oid)
                tars |= {f"{path}/{nested}": tar for nested, tar in inner.submodules(entry.oid).items()}
        return tars

    def _submodule_at(self, path: str) -> "Repository | None":
        try:
            inner = Repository.open(self.root / path)
        except Refusal:
            return None
        # An empty folder opens as its parent, and a symbolic link could lead anywhere.
        return inner if inner.root == self.root / path else None
