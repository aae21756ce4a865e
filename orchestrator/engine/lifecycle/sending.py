"""Hand an answer to the process that drives a run or, if none will take it, become that process."""

import time
from collections.abc import Callable, Generator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

from ....sandboxes.refusal import Refusal
from ...ledger.answers import addressees, check_against_the_contract
from ...ledger.events import Answer
from ...ledger.resuming import changed, differences
from ...ledger.runs import Driven, StoredRun
from .submissions import refuse_an_agent

POLL_SECONDS = 0.05
QUIET_SECONDS = 3
NOT_YET = "The run is setting up or coming to a stop, and has not taken your answer yet. Waiting."
FOR_A_CHILD = "An agent that waits gets your answer once the run has paused. Waiting for that."
LEFT = "Your answer is kept, and the run takes it when it next goes on. Do not send it again."
STOPPED_FIRST = "The run stopped before it took your answer, so it goes on here."


@contextmanager
def sending(
    stored: StoredRun, answer: Answer, to: str | None, changes: Mapping[str, Any], say: Callable[[str], None]
) -> Generator[bool]:
    """True if another process has put the answer in the ledger. If not, the block has the run's lock."""
    with ExitStack() as held:
        if _lock(stored, held):
            yield False
            return
        is_posted = _is_for_the_root(stored, answer, to, changes)
        if is_posted:
            stored.inbox.post(answer)
        tell_at = time.monotonic() + QUIET_SECONDS
        try:
            while (not is_posted or stored.inbox.holds(answer)) and not _lock(stored, held):
                if tell_at and time.monotonic() > tell_at:
                    say(NOT_YET if is_posted else FOR_A_CHILD)
                    tell_at = 0
                time.sleep(POLL_SECONDS)
        except KeyboardInterrupt:
            say(LEFT if is_posted else "Your answer was not sent.")
            raise
        if answer.id in stored.read().state.answers:
            held.close()
            yield True
        elif stored.inbox.holds(answer) or not is_posted:
            stored.inbox.remove(answer)
            say(STOPPED_FIRST)
            yield False
        else:
            raise Refusal(f"the ledger of run {stored.id} does not show your answer; see `countersign show`")


def _lock(stored: StoredRun, held: ExitStack) -> bool:
    if stored.is_live():
        return False
    try:
        held.enter_context(stored.lock())
    except Driven:
        return False
    return True


def _is_for_the_root(stored: StoredRun, answer: Answer, to: str | None, changes: Mapping[str, Any]) -> bool:
    """Refuses what a run that is going cannot take."""
    state = stored.read().state
    if state.is_check:
        refuse_an_agent(state)
    check_against_the_contract(answer, state)
    if state.root and any(agent.parent for agent in addressees(state, to)):
        return False
    if differences(state.settings, changed(state.settings, changes)):
        raise Refusal(
            f"run {stored.id} is going, so its settings cannot change; "
            "send the answer alone, or `countersign stop` first"
        )
    return True
