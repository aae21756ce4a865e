"""The whole boundary for another agent's report: the exam, the auditor and the tag, on the checkout."""

import shutil
import threading
from collections.abc import Callable, Generator, Iterable
from contextlib import closing as closed
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from ...agents.briefs import Brief, Check
from ...agents.models import catalog
from ...agents.models.gateway import Gateway
from ...agents.models.records import Model
from ...agents.models.subscriptions import check_sign_ins
from ...agents.quoting import one_line, some
from ...agents.transcripts.records import Closing, Thread, Transcript
from ...sandboxes.backends import check_at_a_glance, prepare, sweep
from ...sandboxes.background import in_background
from ...sandboxes.git import Repository
from ...sandboxes.git.process import Git
from ...sandboxes.protocol import Backend
from ...sandboxes.refusal import Refusal
from ...verifiers import boundary
from ...verifiers.case import Case, RootExam
from ...verifiers.exam.files.declared import with_defaults
from ...verifiers.transcripts import Review, history_before, report_of
from ...verifiers.transcripts.rerun import on_real_trees
from ..config.settings import Settings
from ..config.start_commit import as_it_stands
from ..engine import model_choice
from ..engine.evidence.unrecorded import UnrecordedAuditor, UnrecordedRunner
from ..engine.lifecycle.preflight import check_makers, environment_of, hidden_tree_of, refuse_if_unrunnable
from ..ledger.runs import StoredRun
from .reader import budget_of

HOSTS = ("claude-code", "codex")
NO_TASK = "The transcript does not hold the task."


def workers_of(transcript: Transcript) -> tuple[str, ...]:
    """The models that did the work. Where none is named, a maker's own program tells its maker."""
    named = dict.fromkeys(
        model for each in transcript.threads for model in (*each.models, each.model) if model
    )
    return tuple(named) or tuple(host for host in HOSTS if transcript.format.startswith(host))


def whole_boundary(
    transcript: Transcript,
    thread: Thread,
    closing: Closing,
    *,
    repo: Path,
    base: str,
    settings: Settings,
    say: Callable[[str], None] = lambda _: None,
) -> Review:
    """`settings.models` did the work. It adds objects to the repository, and no ref and no ledger."""
    repository = Repository.open(repo)
    start = commit_named(repository, base)
    auditors = _auditors(settings)
    commit = as_it_stands(repository)
    case = Case(
        agent=thread.id,
        brief=Brief(
            task=thread.task or NO_TASK,
            kind=settings.kind,
            checks=tuple(Check(command=command) for command in settings.checks),
            exam=with_defaults(settings.exam),
            may_edit=settings.may_edit,
            known_failing=settings.known_failing,
        ),
        report=report_of(closing),
        base=repository.tree_of(start),
        tree=repository.tree_of(commit),
        commit=commit,
        root_checks=settings.checks,
        experiments=not settings.no_experiments,
        root_exam=RootExam(
            settings.final_checks, settings.hidden_checks, hidden_tree_of(settings, repository, commit)
        ),
    )
    told = history_before(transcript, thread, closing).receipts
    stop = threading.Event()
    with (
        _sandboxes(repository, start, settings, say) as backend,
        closed(Gateway(budget_of(settings), stop)) as gateway,
    ):
        runner = UnrecordedRunner(repository, backend, settings, thread.id, after=told)
        for check in (*settings.checks, *settings.final_checks):
            refuse_if_unrunnable(runner.runs(case.tree, check, "exam")[0], repository.files(case.tree))
        folders = {transcript.folder or str(repository.root), str(repository.root)}
        case = replace(case, receipts=on_real_trees(told, case, runner, folders))
        with closed(UnrecordedAuditor(gateway, auditors, runner, case.tree, say)) as auditor:
            try:
                # The graph waits for its branches, so on this thread it would not hear a signal.
                verdict = in_background(lambda: boundary.check(case, runner, auditor)).result()
            finally:
                stop.set()
    by = model_choice.model_named(verdict.auditor, settings) if verdict.auditor else None
    same_maker = bool(by and not model_choice.is_independent(by, _names(settings.models), settings))
    return Review(thread, closing, verdict.model_copy(update={"same_maker": same_maker}), case.receipts)


def commit_named(repository: Repository, base: str) -> str:
    """The user may name it in any way that git knows, such as `HEAD~2`."""
    done = Git(repository.root).attempt(
        "rev-parse", "--verify", "--quiet", "--end-of-options", f"{base}^{{commit}}"
    )
    if done.returncode:
        raise Refusal(
            f"--base {one_line(base, 80)} is no commit of {repository.root}; "
            "name the one that the work started from"
        )
    return done.stdout.decode().strip()


def _auditors(settings: Settings) -> list[Model]:
    """The workers are never called, so only their makers matter."""
    check_makers(settings)
    auditors = model_choice.auditors(_names(settings.models), settings)
    if not auditors:
        raise Refusal(
            f"no auditor differs in maker from all of {some(_names(settings.models))}; "
            "add an --auditor from another maker, or pass --allow-same-maker"
        )
    for model in auditors:
        catalog.check(model, needs_price=settings.max_cost is not None)
    check_sign_ins(auditors)
    return auditors


def _names(models: Iterable[Model]) -> list[str]:
    return [model.name for model in models]


@contextmanager
def _sandboxes(
    repository: Repository, base: str, settings: Settings, say: Callable[[str], None]
) -> Generator[Backend]:
    """It holds a run's lock meanwhile, or another process would take its containers for leftovers."""
    environment, stored = environment_of(settings, repository, base), StoredRun.new(repository)
    check_at_a_glance(environment)
    sweep(lambda run: StoredRun(repository, run).is_live(), repository)
    try:
        with stored.lock(), closed(prepare(environment, repository, base, stored.id, say)) as backend:
            yield backend
    finally:
        shutil.rmtree(stored.folder, ignore_errors=True)
        with suppress(OSError):
            stored.folder.parent.rmdir()
            repository.store.rmdir()
