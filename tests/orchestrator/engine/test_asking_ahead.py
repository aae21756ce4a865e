"""In a large repository the model is asked while the files are saved. It must read what the ledger holds."""

import threading

import pytest

from countersign.orchestrator.ledger.events import Replied
from countersign.sandboxes.backends import supply
from countersign.sandboxes.backends.private_git import PrivateGit
from support.jobs import DONE, FIX, HONEST, TEST, bash, play


@pytest.fixture(autouse=True)
def every_repository_is_large(monkeypatch):
    monkeypatch.setattr(supply, "MANY_FILES", 1)


def roles(job):
    return [entry.event.role for entry in job.stored.read().entries if isinstance(entry.event, Replied)]


def test_the_model_is_asked_before_the_snapshot_ends_and_only_once(tmp_path, monkeypatch):
    fixing, asked, snapshot, overlapped = threading.Event(), threading.Event(), PrivateGit.snapshot, []

    def slow_snapshot(*arguments):
        if fixing.is_set() and not overlapped:
            overlapped.append(asked.wait(60))
        return snapshot(*arguments)

    monkeypatch.setattr(PrivateGit, "snapshot", slow_snapshot)
    job = play(tmp_path, {"root": [lambda _: fixing.set() or FIX, lambda _: asked.set() or TEST, DONE]})

    assert overlapped == [True]
    assert job.result.tag == "verified"
    assert set(job.cast.asked.values()) == {1}
    assert "discarded" not in roles(job)


def test_a_reply_to_a_result_that_then_changed_is_paid_for_and_never_acted_on(tmp_path):
    def react(request):
        return FIX if "Not saved: dump" in request["messages"][-1]["content"] else bash("touch misled")

    job = play(tmp_path, {"root": [bash("truncate -s 101M dump"), react, bash("rm dump"), *HONEST[1:]]})

    assert job.result.tag == "verified"
    assert "touch misled" not in [receipt.command for receipt in job.state.receipts.values()]
    assert "discarded" in roles(job)
    replies = [entry.event.reply for entry in job.stored.read().entries if isinstance(entry.event, Replied)]
    assert len(replies) == job.cast.asked.total() + len(job.cast.audits)
    assert job.state.usage.tokens == sum(reply.usage.tokens for reply in replies)


def test_an_agent_that_circles_is_still_warned_and_stalled(tmp_path):
    job = play(tmp_path, {"root": [bash("ls")]})

    assert job.result.outcome == "stalled"
    assert roles(job).count("discarded") == 2
