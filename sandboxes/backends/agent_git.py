"""The `.git` that commands see. It borrows the private folder's objects, and nothing ever reads it back."""

from ..git import Repository
from ..git.process import Git
from .litter import exclude_file
from .private_git import FOLDER, PrivateGit, skeleton
from .supervisor import Lost, Supervisor

GIT = "tree/.git"
_UNFINISHED = ("index.lock", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")
_LONGEST_HISTORY = 200


class AgentGit:
    def __init__(self, supervisor: Supervisor, private: PrivateGit, repository: Repository) -> None:
        self._supervisor = supervisor
        self._private = private
        self._repository = repository
        self._head = ""
        self._refs: dict[str, str] = {}
        self._sent: set[str] = set()
        self._with_parents: set[str] = set()

    def send(self, commit: str, *known: str) -> None:
        if commit not in self._sent:
            self._private.fetch(commit, *known)
            self._sent.add(commit)

    def move_head(self, commit: str) -> None:
        """The agent's own branches and stashes stay, unless it has wrecked the folder."""
        self._head = commit
        try:
            self._write_all()
        except Lost:
            self._start_over()

    def share(self, ref: str, commit: str) -> None:
        self.send(commit)
        if self._head in self._sent:
            self._send_history(commit)
        self._refs[ref] = commit
        if (
            not self._supervisor.ask("read", f"{GIT}/HEAD")
            or self._supervisor.attempt("write", *self._links())[0]
        ):
            self._start_over()

    def relink(self) -> None:
        """For a folder that came from another sandbox."""
        excludes = exclude_file(self._private.excluded)
        self._supervisor.ask("write", *self._links(), f"{GIT}/info/exclude", excludes)

    def _send_history(self, commit: str) -> None:
        """`git merge` needs both sides down to where they parted."""
        options = ("--boundary", "--topo-order", f"--max-count={_LONGEST_HISTORY + 1}")
        lines = (
            Git(self._repository.root).text("rev-list", *options, f"{self._head}...{commit}", "--").split()
        )
        parted = {line for line in lines if not line.startswith("-")}
        if len(parted) > _LONGEST_HISTORY:
            return
        previous = commit
        for line in lines:
            self.send(line.removeprefix("-"), previous)
            previous = line.removeprefix("-")
        self._with_parents |= parted

    def _start_over(self) -> None:
        self._supervisor.ask("remove", GIT)
        self._write_all()

    def _write_all(self) -> None:
        files = skeleton(GIT, self._repository.object_format, self._private.excluded)
        files += [f"{GIT}/refs/heads/work", f"{self._head}\n", *self._links()]
        self._supervisor.ask("remove", *files[::2], *(f"{GIT}/{name}" for name in ("index", *_UNFINISHED)))
        self._supervisor.ask("write", *files)
        self._supervisor.ask("copy", f"{FOLDER}/index", f"{GIT}/index")

    def _links(self) -> list[str]:
        texts = {
            "objects/info/alternates": f"{self._supervisor.box.root}/{FOLDER}/objects\n",
            "shallow": "".join(f"{commit}\n" for commit in sorted(self._sent - self._with_parents)),
            **{ref: f"{commit}\n" for ref, commit in self._refs.items()},
        }
        return [part for name, text in texts.items() for part in (f"{GIT}/{name}", text)]
