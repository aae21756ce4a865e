"""A claim about the agent's own `.git`. Nothing is read from that, so receipts can refute and not support."""

import re
from collections.abc import Iterator, Sequence

from ...sandboxes.receipts import Receipt
from ...sandboxes.runners import git_arguments, invocation, is_inert
from ..case import Case
from ..ear import OfGit, git_told
from ..verdicts import Finding
from .findings import found

MAKES_A_COMMIT = frozenset("am cherry-pick commit commit-tree merge rebase revert".split())
SHOWS_A_COMMIT = re.compile(r"(?m)^\[\S+ (?:\S+ )?[0-9a-f]{7,}\] ")
SHOWS_CHANGES = re.compile(
    r"(?m)^(?:Changes (?:not staged|to be)|Untracked files:|(?:\?\?| [MD]|[MAD][ M]) \S)"
)
UNCHECKED = Finding(status="unchecked", reason="It is about the agent's own `.git`, which is not kept.")


def refuted(text: str, case: Case) -> Iterator[tuple[str, Finding]]:
    """The words of each that has nothing behind it, with the finding."""
    # A transcript's receipts show no edits, and may not be all that was run.
    for told in git_told(text) if any(map(_edits, case.receipts)) else ():
        commits = [run for run in case.receipts if _commits(run)]
        judge = _not_clean if told.what == "clean" else _not_committed
        if finding := judge(told, commits, case):
            yield told.text, finding


def _not_committed(told: OfGit, commits: Sequence[Receipt], case: Case) -> Finding | None:
    if not commits and (told.branch or not case.children):  # A child's work arrives as a commit.
        return found("unbacked", "No receipt shows a commit being made. Withdraw the claim: none is needed.")
    name = rf"(?<![\w/-]){re.escape(told.branch or '')}(?![\w/-])"
    seen = (f"{run.command}\n{run.output}" for run in case.receipts if run in commits or _verbs(run))
    if told.branch and not any(re.search(name, text) for text in seen):
        return found("unbacked", f"No receipt shows a branch {told.branch}. Withdraw the claim.", commits[-1])
    return None


def _not_clean(_: OfGit, commits: Sequence[Receipt], case: Case) -> Finding | None:
    runs = [run for run in case.receipts if run.agent == case.agent]
    last = next(
        (run for run in reversed(runs) if _edits(run) or run in commits or "status" in _verbs(run)), None
    )
    if last is None or last.tree_after != case.tree or last in commits:
        return None
    if verbs := set(_verbs(last)):
        is_dirty = (
            verbs <= {"status", "diff", "log"} and not _edits(last) and SHOWS_CHANGES.search(last.output)
        )
        return found("contradicted", f"{last.id} shows uncommitted changes.", last) if is_dirty else None
    if case.tree == case.base or (commits and invocation(last.command).program == "rm"):
        return None
    reason = f"Files were edited in {last.id}, and nothing was committed after that. Withdraw the claim."
    return found("unbacked", reason, last)


def _commits(run: Receipt) -> bool:
    """By git itself, or by a script or another tool that says so."""
    done = [step.command for step in run.steps if not step.exit_code and not is_inert(step.command)]
    by_another = any(re.search(r"(?<!-)commit", command) for command in done if not _verb(command))
    return (
        by_another
        or not MAKES_A_COMMIT.isdisjoint(map(_verb, done))
        or bool(SHOWS_A_COMMIT.search(run.output))
    )


def _verbs(run: Receipt) -> list[str]:
    return [verb for step in run.steps if (verb := _verb(step.command))]


def _verb(command: str) -> str:
    return "".join(git_arguments(invocation(command))[:1])


def _edits(run: Receipt) -> bool:
    return run.tree_before != run.tree_after
