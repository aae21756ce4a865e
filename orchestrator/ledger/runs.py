"""Where a repository's runs are kept, and who is driving them."""

import difflib
import fcntl
import secrets
import shutil
import time
from collections.abc import Generator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from ...sandboxes.git import GitError, Repository
from ...sandboxes.git.process import Git
from ...sandboxes.refusal import Refusal
from .events import Entry
from .file import Damage, LedgerFile
from .inbox import Inbox
from .state import RunState
from .withheld import Withheld

LOCK_TRIES = 20


class Driven(Refusal):
    """Another process holds the run's lock."""


OF_A_PLAN = "plan-"
"""Begins the id of a ledger that holds an unfinished plan, and is no run."""


@dataclass(frozen=True)
class Recording:
    """A run as far as its ledger can be read."""

    entries: list[Entry]
    state: RunState
    damage: Damage | None


@dataclass(frozen=True)
class StoredRun:
    repository: Repository
    id: str

    @classmethod
    def new(cls, repository: Repository) -> "StoredRun":
        run = cls(repository, f"{datetime.now(UTC):%y%m%d-%H%M}-{secrets.token_hex(2)}")
        return cls.new(repository) if run.folder.exists() else run

    @classmethod
    def all(cls, repository: Repository, *, with_plans: bool = False) -> list["StoredRun"]:
        """Oldest first."""
        ledgers = (repository.store / "runs").glob("*/ledger.jsonl")
        runs = [cls(repository, path.parent.name) for path in ledgers if path.stat().st_size]
        runs = [run for run in runs if with_plans or not run.id.startswith(OF_A_PLAN)]
        return sorted(runs, key=lambda run: (run.id.rpartition("-")[0], run._began()))

    @classmethod
    def find(cls, repository: Repository, name: str | None) -> "StoredRun":
        """The latest run, or the one with this id, branch name, or unique start or end of an id."""
        runs = cls.all(repository)
        if not runs:
            raise Refusal(f"{repository.root} has no runs; start one with `countersign run`")
        if name is None:
            return runs[-1]
        name = name.removeprefix("countersign/")
        found = [run for run in runs if name and (run.id.startswith(name) or run.id.endswith(name))]
        if len(found) == 1:
            return found[0]
        nearest = difflib.get_close_matches(name, [run.id for run in found or runs], n=3, cutoff=0)
        problem = "more than one run matches" if found else "there is no run"
        raise Refusal(f"{problem} {name!r}; the nearest ids are {', '.join(nearest)}")

    @property
    def folder(self) -> Path:
        return self.repository.store / "runs" / self.id

    @property
    def branch(self) -> str:
        return f"countersign/{self.id}"

    @property
    def stop_request(self) -> Path:
        """The process that drives the run stops when this file appears."""
        return self.folder / "stop"

    @property
    def inbox(self) -> Inbox:
        return Inbox(self.folder / "inbox")

    def ref(self, name: str) -> str:
        """`name` is an agent's id, `trees` for all that the run made, or `ledger` for the anchor."""
        return f"refs/countersign/{self.id}/{name}"

    def keeping(self) -> AbstractContextManager[None]:
        """Put each tree and commit under a ref as it is made, so that `git gc` takes none."""
        return self.repository.keeping(self.ref("trees"))

    def require_room_for_its_refs(self) -> None:
        """The branch is made last, when all is paid for, so it is tried first."""
        for name in (f"refs/heads/{self.branch}", self.ref("trees")):
            try:
                self.repository.try_ref(name)
            except GitError as error:
                if self.repository.resolve("refs/heads/countersign"):
                    raise Refusal(
                        f"your branch `countersign` leaves git no room for the run's, {self.branch}; "
                        "rename it with `git branch -m countersign NAME`"
                    ) from error
                raise Refusal(f"{name} cannot be made ({error}); remove what is in its way") from error

    def read(self) -> Recording:
        entries: list[Entry] = []
        damage = None
        try:
            for entry in LedgerFile(self.folder).read():
                entries.append(entry)  # Kept one by one, so that those before any damage are not lost.
        except Damage as found:
            damage = found
        if not entries:
            raise Refusal(f"run {self.id} cannot be read: {damage or 'its ledger is empty'}")
        return Recording(entries, RunState.of(entries), damage)

    def read_intact(self) -> Recording:
        """For a view that must not show part of a run as the whole."""
        recording = self.read()
        if recording.damage:
            raise recording.damage
        if not recording.state.root:
            raise Refusal(f"run {self.id} has no agent yet; take it up with `countersign resume`")
        return recording

    def is_live(self) -> bool:
        try:
            with (self.folder / "lock").open() as lock:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except FileNotFoundError:
            pass
        return False

    @contextmanager
    def lock(self) -> Generator[None]:
        """Be the one process that drives this run. The system lets go of the lock if it is killed."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with (self.folder / "lock").open("a") as lock:
            for _ in range(LOCK_TRIES):
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                except BlockingIOError:
                    time.sleep(0.02)  # `is_live` holds it for a moment, too.
            else:
                raise Driven(
                    f"another process is driving run {self.id}; "
                    "follow it with `countersign watch`, or end it with `countersign stop`"
                )
            yield

    def delete_files(self) -> None:
        shutil.rmtree(self.folder)
        Withheld(self.id).forget()

    def anchor(self, ledger: LedgerFile) -> None:
        """Put the chain's head in git, where cutting the ledger short cannot reach it."""
        commit = self.repository.commit(self.repository.empty_tree, (), f"{ledger.count} {ledger.head}")
        self.repository.set_ref(self.ref("ledger"), commit)

    def anchored(self) -> tuple[int, str] | None:
        """The count and the last hash that git holds."""
        if not (commit := self.repository.resolve(self.ref("ledger"))):
            return None
        message = Git(self.repository.root).text("cat-file", "commit", commit).partition("\n\n")[2]
        count, _, head = message.strip().partition(" ")
        return (int(count), head) if count.isdecimal() and int(count) else None

    def _began(self) -> float:
        try:
            return next(LedgerFile(self.folder).read()).at.timestamp()
        except (Damage, Refusal, StopIteration, OSError):
            return 0
