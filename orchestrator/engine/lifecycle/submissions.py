"""Begin a run on commits that someone else made: to check them, or to mend what a check found."""

from contextlib import suppress
from typing import NamedTuple, NoReturn

from ....agents.briefs import Report
from ....sandboxes.git import Repository
from ....sandboxes.git.branches import commit_named
from ....sandboxes.refusal import Refusal
from ....verifiers.records.verdicts import Verdict
from ....verifiers.wording import what_is_wrong
from ...config.settings import Settings
from ...config.submitted import Submission, Submitted, submission
from ...ledger.events import AgentStarted, FailedCheck, Reported, RunStarted
from ...ledger.file import Damage, LedgerFile
from ...ledger.runs import StoredRun
from ...ledger.state import RunState
from ..agent.briefing import root_brief
from ..model_choice import AUTHOR
from ..run import Run
from .beginning import Beginning
from .github_issue import task_from
from .pull_requests import PULL_URL, pull_request

NO_AGENTS = {"models": (), "child_models": (), "fallbacks": (), "attempts": 1}
TAKE_OVER = """\
Someone else began this task, and their commits are in your files. They were checked, and are not verified. \
Keep what is right, and finish the task. You answer for all of the change, theirs too, and your report \
takes the place of their description, so repeat no claim of theirs that you have not tested. What failed:"""


class Takeover(NamedTuple):
    """A failed check, whose task, contract, base and exam become a run's."""

    beginning: Beginning
    settings: Settings


def find_submission(
    repository: Repository, name: str, base: str | None, task: str | None, says: str | None
) -> Submission:
    told: list[str] = []
    task = task and task_from(task, told.append)
    found = (pull_request if "://" in name else submission)(repository, name, base, task, says)
    return found._replace(notes=(*told, *found.notes))


def for_a_check(settings: Settings) -> Settings:
    if settings.kind == "research":
        raise Refusal("a check judges a change, and research makes none; use --kind change or preserve")
    # They run the check a dozen times more, and someone waits for this verdict.
    experiments = "no_experiments" in settings.model_fields_set and not settings.no_experiments
    return for_a_branch(settings).model_copy(update=NO_AGENTS | {"no_experiments": not experiments})


def for_a_branch(settings: Settings) -> Settings:
    trust = bool(settings.trust_branch)
    return settings.model_copy(update={"trust_branch": trust, "include_uncommitted": False})


def hand_in(run: Run) -> None:
    """The author takes the root's place, with its report already made. No model works as this agent."""
    state, work = run.state, run.state.started.submitted
    assert work
    if not state.root:
        started = AgentStarted(
            agent=run.journal.new_id("a"),
            parent=None,
            brief=root_brief(state),
            commit=work.base,
            tree=run.repository.tree_of(work.base),
            model=AUTHOR,
            system="",
            opening=state.started.task,
            under_contract=not run.settings.no_contract,
        )
        run.journal.record(started)
    if state.root and not state.root.attempts:
        report = Report(summary="\n\n".join(work.says))
        run.repository.set_ref(run.stored.ref(state.root.id), work.head)
        run.journal.record(Reported(agent=state.root.id, report=report, commit=work.head, tree=work.tree))


def takeover(repository: Repository, name: str) -> Takeover:
    state = _latest_check_of(repository, name)
    run, root = state.started.run, state.root
    if not (root and root.ending):
        raise Refusal(f"the check of {name} has no verdict yet; finish it with `countersign resume {run}`")
    verdict = root.ending.verdict
    if verdict.tag == "verified":
        raise Refusal(f"the check {run} verified {name}, so there is nothing to mend")
    if not verdict.objections:
        raise Refusal(f"the check {run} found nothing for an agent to mend. {' '.join(verdict.reasons)}")
    beginning = Beginning(
        task=state.started.task,
        contract=None if root.awaits_contract else root.contract,
        submitted=state.started.submitted,
        failed_check=FailedCheck(run=run, told=_told(verdict), demands=root.demands),
        hidden_tree=state.started.hidden_tree,
        notes=(f"It builds on {name}, which failed the check {run}.",),
    )
    return Takeover(beginning, state.settings)


def refuse_an_agent(check: RunState) -> NoReturn:
    run = check.started.run
    raise Refusal(
        f"{run} is a check, in which no agent works; hand it to one with `countersign run --from {run}`"
    )


def _told(verdict: Verdict) -> str:
    _, *findings = what_is_wrong(verdict)
    return "\n".join((TAKE_OVER, *findings))


def _latest_check_of(repository: Repository, name: str) -> RunState:
    """By the check's id, its pull request's URL, or the commit that it judged."""
    url = PULL_URL.fullmatch(name)
    runs = StoredRun.all(repository)[::-1]
    named = [run for run in runs if name in (run.id, run.branch)]
    head = None if url or named else commit_named(repository, name)
    for run in named or runs:
        work = _submitted_to(run)
        if work and (named or head == work.head or (url and work.url == f"{url[1]}/pull/{url[2]}")):
            if (recording := run.read()).damage:
                raise recording.damage
            if recording.state.is_check:
                return recording.state
    raise Refusal(f"{name} has not been checked as it stands; run `countersign check` on it first")


def _submitted_to(run: StoredRun) -> Submitted | None:
    """Reads only the first record, since other runs' ledgers may be long."""
    with suppress(Damage, Refusal, StopIteration):
        first = next(LedgerFile(run.folder).read()).event
        return first.submitted if isinstance(first, RunStarted) else None
