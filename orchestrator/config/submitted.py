"""From what the user typed to the commits that someone else made, and what their author says of them."""

import re
from typing import NamedTuple

from ...agents.quoting import counted, some
from ...sandboxes.git import Repository
from ...sandboxes.git.branches import commit_named, commits_between, fork_point, messages
from ...sandboxes.record import Record
from ...sandboxes.refusal import Refusal
from ...verifiers.claims.description import own_words
from .toml_file import FILE

MOST_SAID = 100_000
"""Characters. The auditor must read every one, and GitHub allows a pull request 65,536."""
RANGE = re.compile(r"(.*?)\.{2,3}(.*)", re.DOTALL)


class Submitted(Record):
    name: str
    """As the user gave it: a branch, a commit, a range or a URL."""
    head: str
    tree: str
    base: str
    """The merge base, which the head is examined against."""
    target: str
    """The commit that the work is meant for. The settings are read from it."""
    says: tuple[str, ...]
    """The description, or else each commit's message, oldest first."""
    url: str | None = None
    """Of its pull request."""


class Submission(NamedTuple):
    submitted: Submitted
    task: str
    notes: tuple[str, ...] = ()


def submission(
    repository: Repository, name: str, base: str | None, task: str | None, says: str | None
) -> Submission:
    """Of a branch, a commit or a range."""
    if not (task and task.strip()):
        raise Refusal('the task is missing; say what the branch was meant to do, as in: --task "Round up"')
    head = name
    if ends := RANGE.fullmatch(name):
        if base:
            raise Refusal("there is both a range and --base; give one of them")
        base, head = ends[1] or "HEAD", ends[2] or "HEAD"
    if not (base := base or repository.resolve("refs/remotes/origin/HEAD")):
        raise Refusal("the base is missing; name the branch that the work is meant for, as in: --base main")
    work = submitted(repository, name, commit_named(repository, base), commit_named(repository, head), says)
    return Submission(work, task, notes_on(work, repository))


def submitted(repository: Repository, name: str, target: str, head: str, says: str | None) -> Submitted:
    base = fork_point(repository, target, head)
    if base == head:
        raise Refusal(
            f"there is nothing to check: the base has every commit of {name}; "
            "if it was merged, give as --base the commit before the merge"
        )
    texts = messages(repository, target, head) if says is None else [says]
    said = tuple(words for text in texts if (words := own_words(text)))
    if sum(map(len, said)) > MOST_SAID:
        raise Refusal(f"the branch's words are over {MOST_SAID:,} characters; give its claims with --says")
    return Submitted(name=name, head=head, tree=repository.tree_of(head), base=base, target=target, says=said)


def notes_on(work: Submitted, repository: Repository) -> tuple[str, ...]:
    """What the user may not expect."""
    notes: list[str] = []
    if work.target != work.base:
        since = counted(commits_between(repository, work.base, work.target), "commit")
        conflicts = repository.merge(work.base, work.target, work.head).conflicts
        notes.append(
            f"The base has {since} that the branch lacks, and the branch is judged as it stands."
            + (f" A merge would conflict in {some(conflicts)}." if conflicts else "")
        )
    if repository.read(work.base, FILE) != repository.read(work.head, FILE):
        notes.append(f"The branch changes {FILE}. That has no effect here, and will once it is merged.")
    if work.head == repository.head() and repository.has_uncommitted():
        notes.append("Uncommitted changes in the checkout are left out; only commits are checked.")
    return tuple(notes)
