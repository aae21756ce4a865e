"""Drive a run for as long as this process has it: from the base's exam to the branch."""

from concurrent.futures import wait
from contextlib import closing
from functools import partial

from ....sandboxes.background import in_background
from ....sandboxes.git import Repository
from ....sandboxes.protocol import Backend
from ....verifiers.contract.review import Review
from ....verifiers.exam.checks.running import with_hidden_files
from ...ledger.events import RunEnded
from ..agent.answers import is_called_back, receive_answers
from ..agent.briefing import root_brief, start_agent
from ..agent.committing import update_all_refs
from ..agent.contracting import review_contract
from ..agent.lesson_book import live_lessons
from ..evidence.fresh_runs import RecordingRunner
from ..run import Run
from .attempts import run_attempts
from .branch import ending_of, move_branch, stopped
from .preflight import refuse_if_unrunnable
from .submissions import hand_in

ROOT = "a1"
SECONDS_FOR_A_CHECK_TO_START = 15
"""A check that cannot start says so at once. A slower one goes on beside the agents."""
POLL_SECONDS = 0.1


def examine_base(run: Run) -> None:
    """Run every check on the base, which each exam is compared with, and refuse one that cannot run."""
    settings, repository, runner = run.settings, run.repository, RecordingRunner(run, ROOT)
    base = repository.tree_of(run.state.started.base)
    hidden_base = with_hidden_files(repository, base, run.state.started.hidden_tree)
    checks = [
        partial(runner.runs, base, check, "exam") for check in (*settings.checks, *settings.final_checks)
    ]
    checks += [partial(runner.runs, hidden_base, check, "hidden") for check in settings.hidden_checks]
    running = [in_background(check) for check in checks]
    if (work := run.state.started.submitted) and run.state.is_check:
        for check in settings.checks:  # The head is here already, so it need not wait for the contract.
            in_background(partial(runner.runs, work.tree, check, "exam"))
    finished = wait(running, SECONDS_FOR_A_CHECK_TO_START).done
    for future in running:
        if future in finished:
            refuse_if_unrunnable(future.result()[0], repository.files(base))


def try_check(backend: Backend, repository: Repository, commit: str, check: str) -> None:
    """Refuse a check that is added to a run and cannot start, before it is stored for good."""
    with closing(backend.open(commit)) as sandbox:
        refuse_if_unrunnable(sandbox.run(check, SECONDS_FOR_A_CHECK_TO_START), repository.files(commit))


def drive(run: Run, review: Review | None) -> None:
    """Returns with the run ended or, after Ctrl-C or `countersign stop`, ready to be resumed."""
    try:
        _start_root(run, review)
        ended = _work_until_stopped(run)
    except KeyboardInterrupt:
        ended = None
    finally:
        run.journal.close()
        run.stop.set()
        run.backend.close()
        update_all_refs(run)
    ended = ended or stopped(run)
    run.journal.end(*move_branch(run, ended.commit), ended)
    run.stored.anchor(run.journal.file)


def _start_root(run: Run, review: Review | None) -> None:
    if run.state.is_check:
        hand_in(run)
    else:
        run.lessons = live_lessons(run.state, RecordingRunner(run, ROOT))
    while len(run.state.roots) < run.settings.attempts:
        start_agent(run, run.journal.new_id("a"), None, root_brief(run.state), run.state.started.base)
    if review:
        review_contract(
            run, run.state.root or run.state.agents[ROOT], review
        )  # Here, since it reads the terminal.


def _work_until_stopped(run: Run) -> RunEnded | None:
    """The agents work on other threads, so that this one is free to hear a signal.

    Only this one receives answers, so none can come between its last look and the end.
    """

    def work() -> RunEnded:
        run_attempts(run)
        return ending_of(run)

    receive_answers(run)
    while True:
        working = in_background(work)
        while not wait([working], POLL_SECONDS).done:
            if run.stored.stop_request.exists():
                return None
            receive_answers(run)
        ended = working.result()
        receive_answers(run)
        if not any(is_called_back(run, root) for root in run.state.contenders):
            return ended
