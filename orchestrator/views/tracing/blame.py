"""Who wrote each line that a run changed, from the trees before and after every command and merge."""

import difflib
import functools
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from ....sandboxes.git import Repository
from ....sandboxes.git.process import Git, encode
from ....sandboxes.record import Record
from ....sandboxes.refusal import Refusal
from ....verifiers.records.verdicts import Tag
from ...ledger import events
from ...ledger.masking import Mask
from ...ledger.runs import Recording
from ...ledger.state import RunState
from .authorship import Author, Version, hunks
from .claim_graph import last_claims
from .why import unknown


class Edge(Record):
    agent: str
    tag: Tag


class Edit(Record):
    """What one command did at one place in the file, by the trees before and after it."""

    receipt: str
    removed: tuple[str, ...]
    added: tuple[str, ...]


class BlamedLine(Record):
    change: Literal["added", "removed"]
    line: int
    """In the run's version of the file or, for a removed line, in the base's."""
    text: str
    agent: str
    receipt: str | None
    tag: Tag
    retracted: bool
    """A claim of that agent's report has been retracted since."""
    via: tuple[Edge, ...]
    """The layers above it, up to the root."""
    edit: int | None = None
    """Its place in `edits`."""


class Blame(Record):
    run: str
    file: str
    base: str
    commit: str
    scripted: bool
    lines: tuple[BlamedLine, ...]
    commands: dict[str, str]
    """By receipt."""
    edits: tuple[Edit, ...] = ()


def blame(repository: Repository, recording: Recording, path: str, mask: Mask, agent: str | None) -> Blame:
    """On the run's branch or, with an `agent`, in that agent's latest work."""
    state, base = recording.state, recording.state.started.base
    if agent and agent not in state.agents:
        raise Refusal(unknown("agent", agent, [*state.agents], state.started.run))
    commit = state.agents[agent].tree if agent else branch_commit(recording)
    file = _File(repository, path, (base, commit, *_trees(recording.entries)))
    if not file.blobs.get(base) and not file.blobs.get(commit):
        raise Refusal(_no_such_file(repository, state, path, commit))
    changed = file.blobs.get(base) != file.blobs.get(commit)
    edits = _Edits(file, state, mask)
    lines = list(_lines(file, _follow(file, recording, agent, commit), state, edits)) if changed else []
    return Blame(
        run=state.started.run,
        file=path,
        base=base,
        commit=commit,
        scripted=state.started.scripted,
        lines=tuple(lines),
        commands={line.receipt: mask(state.receipts[line.receipt].command) for line in lines if line.receipt},
        edits=tuple(edits.found),
    )


def branch_commit(recording: Recording) -> str:
    """A resume leaves the branch where the last ending put it."""
    endings = (entry.event for entry in reversed(recording.entries))
    ended = next((event for event in endings if isinstance(event, events.RunEnded)), None)
    return ended.commit if ended else recording.state.started.base


class _File:
    """One path in many trees. A single question to git finds them all."""

    def __init__(self, repository: Repository, path: str, trees: Iterable[str]) -> None:
        if "\n" in path or "\r" in path:
            raise Refusal(f"{path!r} has a line break in its name; read its changes with `git diff`")
        self.path, self._git = path, Git(repository.root)
        trees = list(dict.fromkeys(trees))
        questions = encode("".join(f"{tree}\n{tree}:{path}\n" for tree in trees))
        found = self._git.text("cat-file", "--batch-check=%(objecttype) %(objectname)", stdin=questions)
        answers = found.split("\n")
        self.blobs = {
            tree: file.removeprefix("blob ") if file.startswith("blob ") else ""
            for tree, holder, file in zip(trees, answers[::2], answers[1::2], strict=True)
            if not holder.endswith(" missing")
        }
        self.read = functools.lru_cache(maxsize=16)(self._read)

    def _read(self, blob: str) -> list[str]:
        text = self._git.run("cat-file", "blob", blob).decode(errors="replace") if blob else ""
        *whole, rest = text.split("\n")
        return [f"{line}\n" for line in whole] + [rest] * bool(rest)


def _trees(entries: Sequence[events.Entry]) -> Iterator[str]:
    for entry in entries:
        if isinstance(event := entry.event, events.Ran) and event.receipt.purpose == "work":
            yield from (event.receipt.tree_before, event.receipt.tree_after)
        elif isinstance(event, events.Gathered):
            yield from (handover.tree for handover in event.handovers)


class _Holder:
    """The file as one agent has held it. To go back to an earlier content brings its authors back."""

    def __init__(self, file: _File, blob: str, version: Version) -> None:
        self.file, self.blob, self.held = file, blob, {blob: version}

    @property
    def version(self) -> Version:
        return self.held[self.blob]

    def move_to(self, tree: str, author: Author, merging: Sequence[Version] = ()) -> None:
        blob = self.file.blobs.get(tree, self.blob)
        if blob != self.blob and merging:
            self.held[blob] = self.version.merged(self.file.read(blob), merging, author)
        elif blob not in self.held:
            self.held[blob] = self.version.edited(self.file.read(blob), author)
        self.blob = blob


def _follow(file: _File, recording: Recording, agent: str | None, commit: str) -> Version:
    first = file.blobs.get(recording.state.started.base, "")
    branch = _Holder(file, first, Version.of_base(file.read(first)))
    holders: dict[str, _Holder] = {}
    salvaged: tuple[str, ...] = ()
    for entry in recording.entries:
        match event := entry.event:
            case events.AgentStarted():
                parent = holders.get(event.parent or "", branch)
                holders[event.agent] = _Holder(file, parent.blob, parent.version)
            case events.Ran(receipt=receipt) if receipt.purpose == "work":
                holders[receipt.agent].move_to(receipt.tree_before, Author(receipt.agent, None))
                holders[receipt.agent].move_to(receipt.tree_after, Author(receipt.agent, receipt.id))
            case events.Gathered():
                for handover in filter(lambda handover: handover.merged, event.handovers):
                    theirs = [holders[handover.child].version]
                    holders[event.agent].move_to(handover.tree, Author(handover.child, None), theirs)
            case events.RunEnded():
                salvaged = event.salvaged
            case _:
                pass
    assert recording.state.root
    root = recording.state.root.id
    if not (salvaged and not agent) and (held := holders[agent or root].held.get(file.blobs[commit])):
        return held
    branch.move_to(commit, Author(root, None), [holders[name].version for name in (*salvaged, root)])
    return branch.version


class _Edits:
    def __init__(self, file: _File, state: RunState, mask: Mask) -> None:
        self._file, self._state, self._mask = file, state, mask
        self._places: dict[Author, int] = {}
        self.found: list[Edit] = []

    def shown(self, lines: Sequence[str]) -> list[str]:
        """Masked whole, since a key may take several lines."""
        return self._mask("".join(lines)).split("\n")

    def place_of(self, author: Author) -> int | None:
        if author.receipt and author.hunk and author not in self._places:
            receipt, (removed, added) = self._state.receipts[author.receipt], author.hunk
            before, after = self._text(receipt.tree_before, removed), self._text(receipt.tree_after, added)
            self._places[author] = len(self.found)
            self.found.append(Edit(receipt=receipt.id, removed=before, added=after))
        return self._places.get(author)

    def _text(self, tree: str, places: range) -> tuple[str, ...]:
        lines = self.shown(self._file.read(self._file.blobs.get(tree, "")))
        return tuple(lines[places.start : places.stop])


def _lines(file: _File, final: Version, state: RunState, edits: _Edits) -> Iterator[BlamedLine]:
    old, new = file.read(file.blobs.get(state.started.base, "")), final.lines
    if any("\0" in line for line in (*old, *new)):
        raise Refusal(f"{file.path} is not text; `countersign report` lists every file that changed")
    old_shown, new_shown = edits.shown(old), edits.shown(new)

    def blamed(change: Literal["added", "removed"], at: int, source: Author | int | None) -> BlamedLine:
        author = source if isinstance(source, Author) else final.last
        assert author
        agent = state.agents[author.agent]
        return BlamedLine(
            change=change,
            line=at + 1,
            text=(new_shown if change == "added" else old_shown)[at],
            agent=agent.id,
            receipt=author.receipt,
            tag=agent.tag,
            retracted=any(claim.id in state.retracted for claim in last_claims(agent)),
            via=tuple(Edge(agent=above.id, tag=above.tag) for above in state.ancestors(agent)),
            edit=edits.place_of(author),
        )

    for hunk in hunks(old, new):
        yield from (blamed("removed", line, final.removers.get(line)) for line in hunk.removed)
        yield from (blamed("added", line, final.sources[line]) for line in hunk.added)


def _no_such_file(repository: Repository, state: RunState, path: str, commit: str) -> str:
    changed = [change.path for change in repository.changes(state.started.base, commit)]
    nearest = ", ".join(difflib.get_close_matches(path, changed, n=3, cutoff=0))
    cure = f"the nearest that it changed are {nearest}" if nearest else "for unmerged work, name an --agent"
    return f"run {state.started.run} has no file {path!r}; {cure}"
