"""The user's answers: from the inbox into the ledger, and from there to the root."""

from ...ledger.agent import Agent
from ...ledger.answers import as_read
from ...ledger.events import AnswerReceived
from ..run import Run


def receive_answers(run: Run) -> None:
    """A run that is winding down takes none. Its sender then finds it stopped, and takes it up."""
    if run.winding_down:
        return
    for answer in run.stored.inbox.waiting():
        if answer.id not in run.state.answers:  # A kill may have come between these two lines.
            run.journal.record(AnswerReceived(answer=answer, starts="nothing"))
        run.stored.inbox.remove(answer)


def has_unread_answers(run: Run, agent: Agent) -> bool:
    with run.journal.lock:
        return bool(run.state.unread_by(agent))


def is_called_back(run: Run, root: Agent) -> bool:
    """It has ended by itself, and has not read all that the user sent."""
    return bool(root.ending and root.ending.move != "suspend" and has_unread_answers(run, root))


def read_answers(run: Run, root: Agent) -> None:
    """Another attempt may be having the contract written, which must not overwrite these words."""
    with run.contracting, run.journal.lock:
        for received in run.state.unread_by(root):
            run.journal.record(as_read(received, root))
