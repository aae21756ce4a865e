"""Write a contract into a file, and do no work. Its ledger lasts until the file is whole."""

import secrets
from collections.abc import Generator
from contextlib import contextmanager
from functools import partial
from hashlib import sha256
from pathlib import Path

from ....sandboxes.git import Repository
from ....sandboxes.refusal import Refusal
from ...config.plans import Plan
from ...config.settings import Settings
from ...config.start_commit import start_of
from ...ledger.events import Noted, RunResumed, RunStarted
from ...ledger.file import LedgerFile
from ...ledger.known_secrets import secrets_of
from ...ledger.runs import OF_A_PLAN, StoredRun
from ...ledger.state import RunState
from ..agent.briefing import root_brief, start_agent
from ..agent.contracting import settle_contract
from ..run import Run
from .driver import ROOT
from .preflight import notes_on
from .session import RunHooks, session


class PlanUnfinished(Exception):
    """The auditor failed, or a cap was reached. The same call goes on from what is written."""


def write_plan(task: str, settings: Settings, repo: Path, output: Path | None, hooks: RunHooks) -> Path:
    if settings.no_contract or settings.kind == "research":
        raise Refusal("this job has no contract, so it has no plan; drop --no-contract or --kind research")
    if not settings.auditors:
        raise Refusal("no auditor is named; pass --auditor NAME")
    with_no_agent = {} if settings.models else {"models": settings.auditors, "allow_same_maker": True}
    settings = settings.model_copy(update={**with_no_agent, "attempts": 1, "notify": ()})
    if output and output.exists():
        raise Refusal(f"{output} exists, and may hold your edits; delete it, or choose another --output")
    if output and not output.parent.is_dir():
        raise Refusal(f"there is no folder {output.parent}; make it, or choose another --output")
    repository = Repository.open(repo)
    head, start = repository.head(), start_of(settings, repository)
    stored = StoredRun(repository, _name(task, settings, repository.tree_of(start.commit)))
    if stored.is_live():
        raise Refusal("another process is writing this plan; wait for it")
    with stored.lock():
        with stored.keeping(), _opened(stored, task, settings, start.commit, hooks) as run:
            if not run.state.root:
                for note in (*start.notes, *notes_on(settings, repository, repo)):
                    run.journal.record(Noted(text=note))
                start_agent(run, run.journal.new_id("a"), None, root_brief(run.state), run.state.started.base)
            settle_contract(run, root := run.state.agents[ROOT])
        assert root.contract
        if root.contract.pending:
            raise PlanUnfinished(f"the plan is not finished: {root.contract.failure}")
        plan = Plan(task, root.contract, secrets.token_hex(6), head)
        path = output or repository.store / "plans" / f"{plan.id}.toml"
        path.parent.mkdir(exist_ok=True)
        with path.open("x", encoding="utf-8", errors="replace") as file:
            file.write(plan.as_text())
        for ref in repository.refs(stored.ref("")):
            repository.delete_ref(ref)
        stored.delete_files()
    return path


def _name(task: str, settings: Settings, tree: str) -> str:
    """The same for a second try, even one with a higher cap or another auditor."""
    return OF_A_PLAN + sha256(ascii((task, tree, settings.kind, settings.checks)).encode()).hexdigest()[:8]


@contextmanager
def _opened(stored: StoredRun, task: str, settings: Settings, base: str, hooks: RunHooks) -> Generator[Run]:
    repository, file = stored.repository, LedgerFile(stored.folder)
    entries = list(file.read()) if (stored.folder / "ledger.jsonl").exists() else []
    base = RunState.of(entries[:1]).started.base if entries else repository.keep(base)
    with session(stored, settings, base, hooks) as ready:
        hooks.try_auditors(settings)
        known, environment = secrets_of(settings, partial(repository.texts_in, base)), ready.backend.identity
        if entries:
            run = ready.open(file, entries)
            run.journal.record(RunResumed(settings=settings, environment=environment, secrets=known))
        else:
            started = RunStarted(
                run=stored.id,
                task=task,
                settings=settings,
                base=base,
                sandbox=ready.backend.description,
                environment=environment,
                secrets=known,
                scripted=hooks.scripted,
            )
            run = ready.open(file, [first := file.append(started)])
            hooks.watch(first, run.state)
        yield run
