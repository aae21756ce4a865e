"""Hold a finished run's exam again, with no model, no stored result and no writing to its ledger."""

import os
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from itertools import count

from ...agents.briefs import Report
from ...agents.quoting import some
from ...sandboxes.backends import prepare
from ...sandboxes.git import Repository
from ...sandboxes.protocol import Backend
from ...sandboxes.receipts import Purpose, Receipt
from ...sandboxes.record import Refusal
from ...verifiers.exam.conduct import examine
from ...verifiers.exam.outcome import Exam
from ..ledger.events import Reported
from ..ledger.runs import StoredRun
from ..ledger.state import RunState
from ..preflight import environment_of
from ..settings import Settings
from .bench import run_afresh
from .judging import case_of


def examine_again(stored: StoredRun, state: RunState, say: Callable[[str], None]) -> Exam:
    repository, root = stored.repository, state.root
    if not root or not state.ended:
        raise Refusal(f"run {stored.id} has not ended; finish it with `countersign resume`")
    commit = state.ended.commit
    reported = Reported(
        agent=root.id, report=Report(summary=""), commit=commit, tree=repository.tree_of(commit)
    )
    case = replace(case_of(root, reported, repository.tree_of(root.base), state), receipts=())
    at_hand = tuple(name for name in state.settings.env if name in os.environ)
    if unset := [name for name in state.settings.env if name not in at_hand]:
        say(f"the exam runs without {some(unset)}, which the run had from --env")
    settings = state.settings.model_copy(update={"env": at_hand})
    environment = environment_of(settings, repository, state.started.base)
    with (
        stored.lock(),
        closing(prepare(environment, repository, state.started.base, stored.id, say)) as backend,
    ):
        return examine(case, _ForgetfulExaminer(repository, backend, settings))


class _ForgetfulExaminer:
    """Keeps its receipts only in memory."""

    def __init__(self, repository: Repository, backend: Backend, settings: Settings) -> None:
        self.repository, self._backend, self._settings = repository, backend, settings
        self._made: defaultdict[tuple[str, str], list[Receipt]] = defaultdict(list)
        self._numbers = count(1)

    def runs(self, tree: str, command: str, purpose: Purpose, at_least: int = 1) -> tuple[Receipt, ...]:
        made = self._made[tree, command]
        while len(made) < at_least:
            execution = run_afresh(self._backend, self._settings, tree, command, purpose)
            made.append(
                Receipt(**dict(execution), id=f"v{next(self._numbers)}", agent="verify", purpose=purpose)
            )
        return tuple(made)
