"""One started sandbox: its files, its two git folders and its shell. Any call may raise `Lost`."""

from collections.abc import Mapping, Sequence

from .. import runners
from ..git import Repository
from ..git.history import History, Pack
from ..git.process import encode, one_line
from ..receipts import Unsaved
from .agent_git import GIT, HISTORY, AgentGit, send_pack
from .daemons import STEPS, Daemons
from .git_status import LARGEST_CHANGE, listed
from .host import Instance
from .installed import Installed
from .layer_notes import LayerNotes
from .private_git import FOLDER, PrivateGit
from .run_command import LONG_OUTPUT, Outcome, OutputFiles, post_collect, prepare_shell, run_command
from .submodules import Submodules
from .supervisor import Lost, Supervisor

_PRELUDE, _HOME = "state/prelude", "state/home"
_SETUP_SECONDS = 3600
_MOST_PATHS_NAMED = 100
# Python trusts bytecode whose source has the same size and second, so a quick edit would go unseen.
_NO_BYTECODE = {"PYTHONDONTWRITEBYTECODE": "1"}


class Workspace:
    def __init__(
        self,
        instance: Instance,
        repository: Repository,
        history: History,
        variables: Mapping[str, str],
        passed: Mapping[str, str],
    ) -> None:
        """`variables` are kept out of all output. Commands get only those that are `passed`."""
        self.instance = instance
        self.root = f"{instance.root}/tree"
        self._repository = repository
        self._variables, self._passed = variables, passed
        self._supervisor = Supervisor(instance)
        self._supervisor.boot()
        layer_notes = LayerNotes.read(self._supervisor)
        self._private = PrivateGit(self._supervisor, repository, layer_notes.excluded)
        self._agent_git = AgentGit(self._supervisor, self._private, repository, history, layer_notes.packs)
        self._submodules = Submodules(self._supervisor, self._private, repository, layer_notes.submodules)
        self._installed = Installed(self._supervisor, self._private, repository, layer_notes.copies)
        self._daemons = Daemons(self._supervisor, variables, passed, layer_notes.daemons)
        self._outputs = OutputFiles(self._supervisor)
        self._start = repository.empty_tree
        self._unsaved = Unsaved()
        files = [part for name, text in runners.FILES.items() for part in (f"{_HOME}/{name}", text)]
        self._supervisor.ask("write", _PRELUDE, runners.PRELUDE, *files)
        self._supervisor.ask("enable", _HOME)
        # A layer's files have new inodes. Unless git sees that they are the same, it rewrites them all.
        self._supervisor.attempt("git", "update-index", "-q", "--refresh")
        self._marker = self._prepare_shell()

    @property
    def tree(self) -> str:
        return self._private.tree

    @property
    def switches_user(self) -> bool:
        """Whether a service of its set-up does."""
        return self._daemons.switch_user

    @property
    def holds_commits(self) -> bool:
        """Whether its set-up left a clone of the repository."""
        return self._installed.holds_commits

    def require_alive(self) -> None:
        self._supervisor.ask("ping")

    def start_and_drop_capabilities(self) -> None:
        self._daemons.start_and_drop_capabilities()
        self._marker = self._prepare_shell()

    def run(self, command: str, timeout: float, output_name: str) -> Outcome:
        try:
            self._installed.follow()
            # Not before now, since a service may run the tree's own code.
            notes = self._daemons.start()
        except Lost:
            return Outcome()
        outcome = run_command(self._supervisor, self._marker, command, timeout)
        outcome.notes += notes
        if outcome.ending != "sandbox_lost":
            finished = self._supervisor.post("release")
            try:
                if outcome.output.size > LONG_OUTPUT:
                    # Until its reply is read, the supervisor may be stuck behind a server's output.
                    self._supervisor.reply_to(finished)
                    outcome.output_file = self._outputs.keep(
                        output_name, outcome.output.whole(self._variables)
                    )
                collect = post_collect(self._supervisor, outcome, self._variables)
                status = self._private.post_status()
                collect()
                outcome.notes += self._private.snapshot(self._start, status)
                self._tell_of_the_unsaved(outcome)
                self._marker = self._prepare_shell()
            except Lost:
                outcome.ending, outcome.exit_code, outcome.output_file = "sandbox_lost", None, None
        return outcome

    def snapshot(self) -> list[str]:
        return self._private.snapshot(self._start, self._private.post_status())

    def checkout(self, revision: str) -> None:
        """Takes a full id. Files that the last snapshot did not take stay."""
        commit = self._agent_git.send(revision)
        self._start = self._repository.tree_of(revision)
        self._submodules.switch(self._start)
        self._agent_git.move_head(commit)

    def restore(self, tree: str) -> None:
        """Put uncommitted work back, and leave HEAD where it is."""
        if tree != self.tree:
            self._private.fetch(tree)
            self._submodules.switch(tree)

    def share(self, ref: str, commit: str) -> None:
        self._agent_git.share(ref, commit)

    def set_up(self, command: str, base: str, variables: Mapping[str, str]) -> Outcome:
        """Run a set-up. What it adds to the tree stays out of snapshots; a checkout undoes its edits."""
        self._installed.begin()
        marker = prepare_shell(self._supervisor, self._daemons.prelude(), variables)
        outcome = run_command(self._supervisor, marker, command, _SETUP_SECONDS)
        if outcome.exit_code == 0:
            self._supervisor.post("release")
            # Some files, such as one with a process's id, are there only while a service runs.
            added = self._untracked()
            if self._daemons.learn(variables):
                added |= self._untracked()
            bytecode = {path for path in added if path.endswith(("__pycache__/", ".pyc"))}
            self._supervisor.ask("remove", GIT, *(f"tree/{path}" for path in bytecode))
            self._private.exclude(added - bytecode)
            self._submodules.take_as_unedited()
            self._installed.learn(command, base)
            self._marker = self._prepare_shell()
        return outcome

    def save(self, layer: str, packs: Sequence[Pack] = ()) -> None:
        """The last call on a workspace. The layer has no commit but those of `packs`.

        The index stays, so the next workspace can tell which files to delete.
        """
        supervisor = self._supervisor
        supervisor.ask("remove", f"{FOLDER}/objects", HISTORY, "scratch/commands", STEPS, _HOME)
        for pack in packs:
            send_pack(supervisor, pack)
        names = tuple(pack.name for pack in packs)
        LayerNotes(
            excluded=tuple(self._private.excluded),
            submodules=self._submodules.unpacked,
            copies=self._installed.copies,
            packs=names,
            daemons=tuple(self._daemons.known),
        ).write(supervisor)
        self.instance.save(layer)

    def take_over(self, old: "Workspace") -> None:
        """Copy another's `.git` and ignored files, but for generated files and what its set-up made."""
        ignored = old._private.listing(
            "--others", f"--exclude-from={old.instance.root}/{FOLDER}/info/exclude"
        )
        paths = [GIT, f"{FOLDER}/objects", *(f"tree/{path}" for path in ignored)]
        names = encode("".join(f"{path}\0" for path in paths))
        _, archive, _ = old._supervisor.attempt(
            "archive", str(len(names)), payload=names, limit=LARGEST_CHANGE
        )
        self._supervisor.ask("extract", str(len(archive)), ".", payload=archive)
        self._agent_git.relink()

    def _untracked(self) -> set[str]:
        return set(self._private.listing("--others", "--directory", "--no-empty-directory"))

    def _tell_of_the_unsaved(self, outcome: Outcome) -> None:
        before, files = self._unsaved, self._private.unsaved
        edited, tree = self._submodules.edits()
        if edited and tree != before.submodule_tree:
            outcome.notes.append(
                f"Not part of your work: {listed(edited)}. A submodule is another repository, so "
                "edits in it are only kept aside for the user, and the exam runs without them."
            )
        self._unsaved = Unsaved(
            files=_named(files),
            in_submodules=_named(edited),
            submodule_tree=tree,
            settled=tuple(sorted({*before.files, *before.in_submodules} - {*_named(files), *_named(edited)})),
        )
        outcome.unsaved = None if self._unsaved == Unsaved() else self._unsaved

    def _prepare_shell(self) -> str:
        prelude = f"{self.instance.root}/{_PRELUDE}"
        return prepare_shell(self._supervisor, prelude, {**_NO_BYTECODE, **self._passed})


def _named(paths: Sequence[str]) -> tuple[str, ...]:
    return tuple(map(one_line, paths[:_MOST_PATHS_NAMED]))
