"""`countersign clean`."""

import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from ...agents.quoting import some
from ...sandboxes.backends import drop_setup_cache
from ...sandboxes.git import Repository
from ...sandboxes.git.process import Git
from ...sandboxes.refusal import Refusal
from ..config.values import seconds_in
from ..ledger.runs import StoredRun
from .common import print_json
from .leftovers import sweep_all
from .questions import can_ask, confirm


def clean(
    repo: Path, names: Sequence[str], older_than: str | None, *, setup_cache: bool, yes: bool, as_json: bool
) -> None:
    repository = Repository.open(repo)
    chosen = _chosen(repository, names, older_than)
    if setup_cache and (
        going := [run.id for run in StoredRun.all(repository, with_plans=True) if run.is_live()]
    ):
        raise Refusal(
            f"run {going[0]} is going and may need the set-up cache; wait, or `countersign stop` it"
        )
    swept = sweep_all(repository)
    with ExitStack() as locks:
        for run in chosen:
            locks.enter_context(run.lock())
        doomed = [run for run in chosen if yes or _may_go(run, chosen)]
        for run in doomed:
            for ref in repository.refs(run.ref("")):
                repository.delete_ref(ref)
            run.delete_files()
    if setup_cache:
        drop_setup_cache(repository)
    deleted = [run.id for run in doomed]
    if as_json:
        print_json({"swept": swept, "deleted": deleted, "setup_cache": setup_cache})
        return
    print(f"Removed the leftover sandboxes of {some(swept)}." if swept else "No sandboxes were left over.")
    if names or older_than:
        print(
            f"Deleted the ledger and refs of {some(deleted)}. Branches stay."
            if deleted
            else "Deleted no run."
        )
    if setup_cache:
        print("Emptied the set-up cache.")


def _chosen(repository: Repository, names: Sequence[str], older_than: str | None) -> list[StoredRun]:
    chosen = [StoredRun.find(repository, name) for name in names]
    if older_than is not None:
        cutoff = time.time() - seconds_in(older_than, "--older-than")
        idle = (run for run in StoredRun.all(repository, with_plans=True) if not run.is_live())
        chosen += [run for run in idle if (run.folder / "ledger.jsonl").stat().st_mtime < cutoff]
    return list({run.id: run for run in chosen}.values())


def _may_go(run: StoredRun, chosen: Sequence[StoredRun]) -> bool:
    if not (holders := _sole_holders(run, chosen)):
        return True
    risk = f"run {run.id} holds work that is on no branch ({some(holders)})"
    if not can_ask():
        raise Refusal(
            f"{risk}; keep it with `git branch NAME {run.ref(holders[0])}`, or pass --yes to lose it"
        )
    return confirm(f"The {risk}. Delete it?", default=False)


def _sole_holders(run: StoredRun, chosen: Sequence[StoredRun]) -> list[str]:
    """The agents whose latest files no other ref would lead to."""
    repository = run.repository
    refs = {ref.removeprefix(run.ref("")): oid for ref, oid in repository.refs(run.ref("")).items()}
    commits = {name: oid for name, oid in refs.items() if name not in ("ledger", "trees")}
    trees = {name: repository.tree_of(oid) for name, oid in commits.items()}
    delivered: set[str] = set()
    with suppress(Refusal):
        state = run.read().state
        # A killed run may have made no ref yet, and a parent's merge is a commit of its own.
        trees |= {agent.id: agent.tree for agent in state.agents.values() if not agent.ending}
        delivered = {one.child for agent in state.agents.values() for one in agent.handovers if one.merged}
    others = [*(f"--exclude={other.ref('*')}" for other in chosen), "--all"]
    kept = set(Git(repository.root).text("log", "--format=%T", "--no-show-signature", *others).split())
    return [name for name, tree in trees.items() if tree not in kept and name not in delivered]
