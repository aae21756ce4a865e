"""The commands worth running next."""

import glob
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ...verifiers.records.requirements import RequirementResult
from ..ledger.agent import Agent
from ..ledger.resuming import has_work_left, waiting_for_the_user
from ..ledger.state import RunState

MOST_QUESTIONS = 3


class Advice(NamedTuple):
    purpose: str
    command: str


class Viewpoint(NamedTuple):
    """What the ledger cannot tell of a run."""

    repo: Path | None = None
    """None when the user is in it."""
    live: bool = False
    branch_moved: bool = False
    """The branch is gone, or no longer holds the commit that the tag is about."""


def command_line(repo: Path | None, *words: str) -> str:
    return shlex.join(("countersign", *words, *(("--repo", str(repo)) if repo else ())))


def next_steps(state: RunState, view: Viewpoint) -> list[Advice]:
    steps = [
        Advice(purpose, command_line(view.repo, command, state.started.run, *more))
        for purpose, command, *more in (_while_live() if view.live else _afterwards(state))
    ]
    if state.is_check:
        if not view.live and state.root and state.root.ending and state.root.ending.verdict.objections:
            model = ("--model", "MODEL", *(() if state.settings.auditors else ("--auditor", "MODEL")))
            steps.insert(
                0, Advice("Mend it", command_line(view.repo, "run", "--from", state.started.run, *model))
            )
    elif state.ended and state.ended.tag == "verified" and state.ended.commit != state.started.base:
        steps.insert(0, Advice("Take it", _taking(state, state.ended.commit, view)))
    return steps


def _while_live() -> Iterator[tuple[str, ...]]:
    yield "Follow it", "watch"
    yield "Stop it", "stop"


def _afterwards(state: RunState) -> Iterator[tuple[str, ...]]:
    root, ended = state.root, state.ended
    if not root or not ended or ended.stopped:
        yield "Go on", "resume"
        return
    waiting, more_budget = waiting_for_the_user(state), _higher_budget(state, root)
    went_unchecked = (
        root.verdict and root.verdict.is_worth_another_try and ended.outcome in ("done", "stalled")
    )
    if waiting:
        for agent in waiting[:MOST_QUESTIONS]:
            to = ("--agent", agent.id) if agent.parent else ()
            yield "Answer", "answer", "your answer", *to, *more_budget
    elif not state.settings.auditors:
        yield "Audit it", "resume", "--auditor", "MODEL"
    elif ended.outcome == "out_of_budget" or (went_unchecked and more_budget):
        yield "Spend more", "resume", *more_budget
    elif has_work_left(state) or went_unchecked:
        yield "Try again", "resume"
    elif ended.tag == "unverified" and not state.is_check:
        yield "Guide it", "answer", "your advice", *more_budget
    if any(result.status in ("failed", "not_shown") for result in _results(root)):
        yield "Amend it", "resume", "--review-contract", *more_budget
    changed = [path for one in waiting or [root] if one.verdict for path in one.verdict.changed_tests]
    if changed and ended.tag == "unverified":
        # The agent chose these names: one called `*` must not free every file.
        freed = (word for path in dict.fromkeys(changed) for word in ("--may-edit", glob.escape(path)))
        yield "Allow edits", "resume", *freed, *more_budget
    yield "Evidence", "why"


def _results(root: Agent) -> tuple[RequirementResult, ...]:
    """Those of a report that a changed contract could verify."""
    return root.ending.verdict.requirements if root.ending and root.attempts[-1].says_done else ()


def _higher_budget(state: RunState, root: Agent) -> list[str]:
    """Twice each cap that was hit, which code named in a fault or in the report that it wrote."""
    settings = state.settings
    caps = {
        "--max-cost": settings.max_cost,
        "--max-tokens": settings.max_tokens,
        "--max-time": settings.max_time,
        "--max-steps": settings.max_steps,
    }
    raised = {flag: f"{2 * cap:f}".rstrip("0").rstrip(".") for flag, cap in caps.items() if cap}
    spent = (one for one in state.contenders if one.outcome == "out_of_budget")
    said = " ".join(one.attempts[-1].reported.report.summary for one in spent)
    said += " ".join(root.verdict.faults if root.verdict else ())
    return [word for flag in raised if flag in said for word in (flag, raised[flag])]


def _taking(state: RunState, commit: str, view: Viewpoint) -> str:
    git = shlex.join(("git", "-C", str(view.repo))) if view.repo else "git"
    branch = commit[:12] if view.branch_moved else f"countersign/{state.started.run}"
    if state.settings.include_uncommitted:
        # A merge would refuse: the branch holds the very changes that are still in the checkout.
        return f"{git} diff --binary {state.started.base[:12]} {branch} | {git} apply"
    return f"{git} merge {branch}"
