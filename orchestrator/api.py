"""Start a run, or take one up again. The command line is a thin layer over these."""

from collections.abc import Generator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from ..agents.models.records import Model
from ..sandboxes.git import DiskFull, GitError, Repository
from ..sandboxes.refusal import Refusal
from ..sandboxes.service import Service
from .config.plans import Plan
from .config.settings import Settings
from .config.start_commit import Start, start_of
from .config.submitted import Submission
from .engine.agent.briefing import tell_of_new_terms
from .engine.lifecycle.beginning import Beginning
from .engine.lifecycle.driver import drive, examine_base, try_check
from .engine.lifecycle.github_issue import task_from
from .engine.lifecycle.given_plan import check_plan, try_plan
from .engine.lifecycle.planning import PlanUnfinished, write_plan
from .engine.lifecycle.preflight import check_task, hidden_tree_of, notes_on
from .engine.lifecycle.sending import sending
from .engine.lifecycle.session import RunHooks, session
from .engine.lifecycle.submissions import (
    Takeover,
    find_submission,
    for_a_branch,
    for_a_check,
    refuse_an_agent,
)
from .ledger import answers, resuming
from .ledger.events import Answer, Noted, RunResumed, RunStarted
from .ledger.file import Damage, LedgerError, LedgerFile
from .ledger.inbox import new_answer_id
from .ledger.known_secrets import secrets_of
from .ledger.runs import StoredRun
from .ledger.state import RunState
from .ledger.withheld import at_hand
from .views.attempts import AttemptResult
from .views.checklist import ChecklistItem
from .views.result import AgentResult, ClaimResult, Result, Stall, TurnResult, result_of

__all__ = [
    "AgentResult",
    "AttemptResult",
    "ChecklistItem",
    "ClaimResult",
    "Model",
    "Plan",
    "PlanUnfinished",
    "Refusal",
    "Result",
    "Service",
    "Settings",
    "Stall",
    "TurnResult",
    "answer",
    "check",
    "plan",
    "resume",
    "run",
]


def run(
    task: str | Plan | Takeover, settings: Settings, repo: str | Path = ".", *, hooks: RunHooks | None = None
) -> Result:
    """Run a job to its end, from the repository's `HEAD`. Bad input raises `Refusal` and changes nothing."""
    if not (settings.models and settings.auditors):
        raise Refusal("a run needs a model and an auditor; name them in `models` and `auditors`")
    hooks = hooks or RunHooks()
    if isinstance(task, Takeover):
        return _begin(task.beginning, for_a_branch(settings), repo, hooks)
    if isinstance(task, Plan):
        return _begin(Beginning(task.task, task.contract, plan=task), settings, repo, hooks)
    return _begin(Beginning(task_from(task, hooks.say)), settings, repo, hooks)


def plan(
    task: str,
    settings: Settings,
    repo: str | Path = ".",
    output: str | Path | None = None,
    *,
    hooks: RunHooks | None = None,
) -> Path:
    """Write the contract into a file, for `Plan.read`. After `PlanUnfinished`, the same call goes on."""
    hooks = hooks or RunHooks()
    check_task(task := task_from(task, hooks.say))
    return write_plan(task, settings, Path(repo), Path(output) if output else None, hooks)


def check(
    head: str | Submission,
    settings: Settings,
    repo: str | Path = ".",
    *,
    base: str | None = None,
    task: str | None = None,
    says: str | None = None,
    hooks: RunHooks | None = None,
) -> Result:
    """Judge commits that someone else made. `head` is a branch, a commit, a range or a pull request's URL."""
    if isinstance(head, str):
        head = find_submission(Repository.open(Path(repo)), head, base, task, says)
    beginning = Beginning(head.task, submitted=head.submitted, notes=head.notes)
    return _begin(beginning, for_a_check(settings), repo, hooks or RunHooks())


def _begin(beginning: Beginning, settings: Settings, repo: str | Path, hooks: RunHooks) -> Result:
    check_task(beginning.task)
    repository, work = Repository.open(Path(repo)), beginning.submitted
    stored = StoredRun.new(repository)
    stored.require_room_for_its_refs()
    with _gone_if_refused(stored), stored.lock(), stored.keeping(), ExitStack() as at_exit:
        start = Start(work.base, beginning.notes) if work else start_of(settings, repository)
        base = repository.keep(start.commit)
        for commit in (work.head, work.target) if work else ():
            repository.keep(commit)
        if beginning.plan:
            check_plan(beginning.plan, settings, repository, base)
        hidden_tree = beginning.hidden_tree or hidden_tree_of(settings, repository, base, work and work.head)
        ready = at_exit.enter_context(session(stored, settings, base, hooks))
        file = LedgerFile(stored.folder)
        started = RunStarted(
            run=stored.id,
            task=beginning.task,
            settings=settings,
            base=base,
            hidden_tree=hidden_tree,
            sandbox=ready.backend.description,
            environment=ready.backend.identity,
            secrets=secrets_of(settings, partial(repository.texts_in, base)),
            scripted=hooks.scripted,
            contract=beginning.contract,
            submitted=work,
            failed_check=beginning.failed_check,
        )
        first = file.append(started)
        running = ready.open(file, [first])
        hooks.watch(first, running.state)
        for note in (*start.notes, *(() if work else notes_on(settings, repository, Path(repo)))):
            running.journal.record(Noted(text=note))
        examine_base(running)
        if beginning.plan:
            try_plan(running, beginning.plan)
        hooks.try_auditors(settings)
        drive(running, hooks.review)
    return result_of(running.state)


def resume(
    run: str | None = None,
    repo: str | Path = ".",
    changes: Mapping[str, Any] | None = None,
    *,
    hooks: RunHooks | None = None,
) -> Result:
    """Go on with a run, by default the latest. `changes` holds fields of `Settings`, such as a higher cap."""
    stored = StoredRun.find(Repository.open(Path(repo)), run)
    with stored.lock():
        return _take_up(stored, changes or {}, hooks or RunHooks())


def answer(
    text: str = "",
    run: str | None = None,
    repo: str | Path = ".",
    changes: Mapping[str, Any] | None = None,
    *,
    agent: str | None = None,
    strike: Sequence[str] = (),
    add: Sequence[str] = (),
    hooks: RunHooks | None = None,
) -> Result:
    """Send words to a run, `strike` requirements by their ids, or `add` some by their texts.

    A run that has stopped goes on. One that is going takes the answer, and the result is then `live`.
    """
    hooks, sent = hooks or RunHooks(), answers.checked(new_answer_id(), text, strike, add)
    stored = StoredRun.find(Repository.open(Path(repo)), run)
    with sending(stored, sent, agent, changes or {}, hooks.say) as is_received:
        if not is_received:
            return _take_up(stored, changes or {}, hooks, sent, agent)
    return result_of(stored.read().state).model_copy(update={"live": True})


def _take_up(
    stored: StoredRun,
    changes: Mapping[str, Any],
    hooks: RunHooks,
    sent: Answer | None = None,
    to: str | None = None,
) -> Result:
    """The caller holds the run's lock."""
    file = LedgerFile(stored.folder)
    try:
        entries = list(file.read())
        state = RunState.of(entries)
    except Damage as damage:
        cure = "`countersign show` reads what came before it, and the work is under refs/countersign/"
        raise Refusal(f"run {stored.id} cannot go on, because {damage}; {cure}") from damage
    settings = resuming.changed(state.settings, changes)
    if state.is_check and (sent or for_a_check(settings) != settings):
        refuse_an_agent(state)
    addressees = answers.addressees(state, to) if sent else []
    if sent:
        answers.check_against_the_contract(sent, state)
    reviewed = resuming.due_after_a_review(state) if hooks.review else []
    rejudge, reopen = (
        tuple(name for name in dict.fromkeys(names) if all(name != agent.id for agent in addressees))
        for names in (
            [*resuming.due_for("rejudge", state, settings), *reviewed],
            resuming.due_for("reopen", state, settings),
        )
    )
    if not (sent or rejudge or reopen or resuming.has_work_left(state) or any(stored.inbox.waiting())):
        hooks.say(resuming.why_not(state))
        return result_of(state)
    _refuse_if_the_branch_is_in_use(stored, state)
    settings = at_hand(settings, hooks.say)
    stored.require_room_for_its_refs()
    with stored.keeping(), session(stored, settings, state.started.base, hooks) as ready:
        for check in set(settings.checks) - set(state.settings.checks):
            try_check(ready.backend, stored.repository, state.tip, check)
        hooks.try_auditors(settings)
        running = ready.open(file, entries)
        resumed = RunResumed(
            settings=settings,
            environment=ready.backend.identity,
            secrets=secrets_of(settings, partial(stored.repository.texts_in, state.started.base)),
            rejudge=rejudge,
            reopen=reopen,
            for_an_answer=bool(sent),
        )
        running.journal.record(resumed)
        was_spent = state.ended and state.ended.outcome == "out_of_budget"
        if reopen or was_spent or resuming.differences(state.settings, settings) & resuming.TOLD_TO_AGENTS:
            tell_of_new_terms(running)
        heard = sent and answers.on_a_stopped_run(sent, state, addressees, follows_up=hooks.follows_up)
        for event in heard or ():
            running.journal.record(event)
        if not resuming.is_as_anchored(entries, stored.anchored()):
            running.journal.record(Noted(text=resuming.NOT_AS_ANCHORED))
        if not state.root:
            examine_base(running)
        drive(running, hooks.review)
    return result_of(running.state)


def _refuse_if_the_branch_is_in_use(stored: StoredRun, state: RunState) -> None:
    repository, branch = stored.repository, stored.branch
    if repository.is_checked_out(branch):
        raise Refusal(f"{branch} is checked out, and the run would move it; switch to another branch first")
    if state.ended and repository.resolve(f"refs/heads/{branch}") not in (None, state.ended.commit):
        raise Refusal(
            f"{branch} has moved since the run ended; keep your commits with `git branch -m {branch} NAME`"
        )


@contextmanager
def _gone_if_refused(stored: StoredRun) -> Generator[None]:
    """A run that never had an agent leaves nothing behind."""
    try:
        yield
    except BaseException as error:
        if not _has_an_agent(stored):
            with suppress(OSError):
                stored.delete_files()
            with suppress(GitError, DiskFull):
                stored.repository.delete_ref(stored.ref("trees"))
            with suppress(OSError):
                stored.folder.parent.rmdir()
                stored.repository.store.rmdir()
            if isinstance(error, LedgerError | DiskFull):
                raise Refusal(f"{error}; make room, and start the run again") from error
        raise


def _has_an_agent(stored: StoredRun) -> bool:
    try:
        return stored.read().state.root is not None
    except (Refusal, FileNotFoundError):
        return False
