"""Check a run's record: its ledger, its anchor in git and its branch."""

from typing import Literal

from ....sandboxes.git import Repository
from ....sandboxes.record import Record
from ....sandboxes.refusal import Refusal
from ....verifiers.records.verdicts import Tag
from ...ledger.events import Entry
from ...ledger.file import Damage, LedgerFile
from ...ledger.runs import StoredRun
from ...ledger.state import RunState
from ..checklist import ChecklistItem

Part = Literal["ledger", "anchor", "branch", "contract", "exam", "tag"]


class Checked(Record):
    part: Part
    holds: bool
    detail: str
    record: int | None = None
    """The number of the ledger's record that a failure is about."""


class Verification(Record):
    run: str
    tag: Tag
    """`verified` only if the run was, and every check still holds."""
    requirements: tuple[ChecklistItem, ...] = ()
    """As they stand now. These runs are in no ledger, and so have no receipts."""
    checks: tuple[Checked, ...]


def find_anchored(repository: Repository, name: str | None) -> StoredRun:
    """Also finds a run whose whole ledger is gone, so that an older run is not checked in its place."""
    stored = [run.id for run in StoredRun.all(repository)]
    anchors = (ref.split("/")[2] for ref in repository.refs("refs/countersign/") if ref.endswith("/ledger"))
    for lost in sorted(set(anchors).difference(stored), reverse=True):
        latest = all(lost.rpartition("-")[0] >= other.rpartition("-")[0] for other in stored)
        if latest if name is None else lost == name.removeprefix("countersign/"):
            return StoredRun(repository, lost)
    return StoredRun.find(repository, name)


def check_record(run: StoredRun) -> tuple[list[Checked], RunState | None]:
    """All that can be checked without a sandbox. It stops at the first part that fails."""
    if run.is_live():
        raise Refusal(f"run {run.id} is still going; wait for it, or end it with `countersign stop`")
    entries: list[Entry] = []
    try:
        entries += LedgerFile(run.folder).read()
    except FileNotFoundError:
        pass
    except Damage as damage:
        detail = f"R{str(damage)[1:]}."
        return [Checked(part="ledger", holds=False, detail=detail, record=damage.number)], None
    chain = Checked(part="ledger", holds=True, detail=f"All {len(entries):,} records match their hashes.")
    anchor = _check_anchor(entries, run.anchored())
    if not anchor.holds:
        return [chain, anchor] if entries else [anchor], None
    state = RunState.of(entries)
    return [chain, anchor, _check_branch(run, state, entries)], state


def _check_anchor(entries: list[Entry], anchor: tuple[int, str] | None) -> Checked:
    count, head = anchor or (0, "")
    if len(entries) < count:
        record = len(entries) + 1
        detail = f"The ledger was cut short: record {record} is missing, and git has it at {count} records."
    elif count and entries[count - 1].hash != head:
        record = count
        detail = f"The ledger was rewritten: record {record} does not have the hash that git holds."
    elif len(entries) > count or not count:
        record = count + 1
        detail = (
            f"Git holds no anchor for record {record} or any after it. The run was killed "
            "(`countersign resume` takes it up), or they were added afterwards."
        )
    else:
        return Checked(part="anchor", holds=True, detail=f"Git holds the last record's hash, {head[:12]}.")
    return Checked(part="anchor", holds=False, detail=detail, record=record)


def _check_branch(run: StoredRun, state: RunState, entries: list[Entry]) -> Checked:
    if not (ended := state.ended):
        detail = f"Record {len(entries)}, the last, does not end the run; `countersign resume` takes it up."
        return Checked(part="branch", holds=False, detail=detail, record=len(entries))
    now = run.repository.resolve(f"refs/heads/{run.branch}")
    if now == ended.commit:
        return Checked(
            part="branch", holds=True, detail=f"{run.branch} is at {ended.commit[:12]}, as recorded."
        )
    record = next(entry.number for entry in reversed(entries) if entry.event is ended)
    change = f"has moved to {now[:12]}" if now else "is gone"
    detail = f"The branch {run.branch} {change}; record {record} put it at {ended.commit[:12]}."
    return Checked(part="branch", holds=False, detail=detail, record=record)
