"""Read the user's checkout, and other folders of the host, without changing them."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

from ..record import Refusal
from .objects import FILE, LINK, PROGRAM, Entry, Objects
from .process import Git, GitError, decode, one_line, scratch


def has_uncommitted(git: Git) -> bool:
    options = ("--porcelain", "--untracked-files=normal", "--ignore-submodules=dirty", "--no-renames")
    return bool(_without_filters(git).run("status", *options))


def uncommitted_tree(git: Git) -> str:
    """What `git add -A` would stage. A copy of the index keeps sparse and force-added files as they are."""
    index = Path(git.text("rev-parse", "--path-format=absolute", "--git-path", "index"))
    with scratch() as folder:
        git = _without_filters(git).with_variables(GIT_INDEX_FILE=str(folder / "index"))
        if index.exists():
            # With its time of change, by which git knows which entries it must not trust.
            shutil.copy2(index, folder / "index")
        else:
            git.run("read-tree", "HEAD")
        git.run("add", "--all")
        return git.text("write-tree", "--missing-ok")


def _without_filters(git: Git) -> Git:
    keys = decode(git.attempt("config", "-z", "--name-only", "--get-regexp", r"^filter\.").stdout)
    filters = {key.rpartition(".")[0] for key in keys.split("\0")[:-1]}
    off = {f"{name}.{key}": "" for name in filters for key in ("clean", "smudge", "process", "required")}
    return replace(git, settings={**off, "core.splitIndex": "false", "core.safecrlf": "false"})


def folder_tree(objects: Objects, folder: Path) -> str:
    if not folder.is_dir():
        raise Refusal(f"{one_line(str(folder))} is not a folder; give the path of one that exists.")
    folder = folder.resolve()
    try:
        found = _walk(folder)
        links = [path for path in found if path.is_symlink()]
        files = [path for path in found if not path.is_symlink()]
        modes = [LINK] * len(links) + [PROGRAM if file.stat().st_mode & 0o100 else FILE for file in files]
        targets = [os.fsencode(link.readlink()) for link in links]
    except OSError as error:
        raise Refusal(f"{one_line(str(error))}; make every file in that folder readable.") from error
    if not found:
        raise Refusal(f"{one_line(str(folder))} holds no files; put some there, or give another folder.")
    oids = objects.write_contents(targets) + objects.write_files(files)
    names = [decode(os.fsencode(path.relative_to(folder))) for path in links + files]
    return objects.update(objects.empty_tree, dict(zip(names, map(Entry, modes, oids), strict=True)))


def _walk(folder: Path) -> list[Path]:
    found: list[Path] = []
    for path in folder.iterdir():
        if path.name.lower() == ".git":
            continue
        if path.is_symlink() or path.is_file():
            found.append(path)
        elif path.is_dir():
            found += _walk(path)
    return found


def locate(path: Path) -> tuple[Path, Path, Path]:
    """The root of the checkout that holds `path`, its own git folder, and the one that worktrees share."""
    shown = one_line(str(path))
    if shutil.which("git") is None:
        raise Refusal("git is not installed; install git 2.34 or later.")
    if not path.is_dir():
        raise Refusal(f"{shown} is not a folder; give the path of a git repository.")
    git = Git(path.resolve())
    try:
        # One question at a time, since an answer may hold a newline.
        root, own, common = (
            Path(git.text("rev-parse", "--path-format=absolute", question))
            for question in ("--show-toplevel", "--git-dir", "--git-common-dir")
        )
    except GitError as error:
        if "not a git repository" in str(error):
            raise Refusal(f"{shown} is not a git repository; run `git init` and commit first.") from error
        if "must be run in a work tree" in str(error):
            raise Refusal(f"{shown} is a git repository without a checkout; use a clone of it.") from error
        raise Refusal(f"{shown} cannot be opened ({error}); make `git status` work there.") from error
    if not root.is_absolute():
        raise Refusal("this git is too old; install git 2.34 or later.")
    return root, own, common
