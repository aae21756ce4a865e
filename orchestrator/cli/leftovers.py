"""Sandboxes that a killed run left behind."""

import os
from contextlib import suppress

from ...sandboxes.git import Repository
from ..ledger.runs import StoredRun

TAIL_BYTES = 16_384
ENDED = b'"event":{"type":"run_ended"'


def sweep_all(repository: Repository) -> list[str]:
    """Returns the runs that had left something."""
    from ...sandboxes.backends import sweep

    dead: set[str] = set()

    def is_live(run: str) -> bool:
        if StoredRun(repository, run).is_live():
            return True
        dead.add(run)
        return False

    sweep(is_live, repository)
    return sorted(dead)


def sweep_killed(repository: Repository) -> None:
    """Asking Docker is slow, so this asks only once after each kill."""
    runs = (StoredRun(repository, lock.parent.name) for lock in repository.store.glob("runs/*/lock"))
    killed = {run: size for run in runs if (size := _size_if_killed(run)) is not None}
    if killed:
        sweep_all(repository)
    for run, size in killed.items():
        with suppress(OSError):
            (run.folder / f"swept-at-{size}").touch()


def _size_if_killed(run: StoredRun) -> int | None:
    """The ledger's size, if the run is dead, did not end, and has not been swept at that size."""
    size, last = 0, b""
    with suppress(OSError), (run.folder / "ledger.jsonl").open("rb") as ledger:
        size = ledger.seek(0, os.SEEK_END)
        ledger.seek(max(0, size - TAIL_BYTES))
        last = ledger.read().rstrip(b"\n").rpartition(b"\n")[2]
    settled = ENDED in last or (run.folder / f"swept-at-{size}").exists() or run.is_live()
    return None if settled else size
