"""Faults of the machine, and of our own code."""

import socket
import threading
from contextlib import closing, suppress
from pathlib import Path

import pytest

import countersign
from countersign.verifiers import boundary
from support.jobs import DONE, FIX, HONEST, TEST, bash, play, staged

DOCKER = Path("/var/run/docker.sock")


class Relay:
    """Stands between the run and Docker, so that a test can take Docker away without touching it."""

    def __init__(self, path):
        self.up, self._open, self._threads = True, [], []
        self._listener = socket.create_server(str(path), family=socket.AF_UNIX)
        self._start(self._accept)

    def cut(self, seconds):
        self.up = False
        for end in self._open:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
        threading.Timer(seconds, setattr, (self, "up", True)).start()

    def close(self):
        """A thread that outlived its socket would use whichever one got its descriptor next."""
        self._listener.shutdown(socket.SHUT_RDWR)
        self.cut(0)
        for thread in self._threads:
            thread.join()
        for end in (self._listener, *self._open):
            end.close()

    def _start(self, work, *arguments):
        self._threads.append(threading.Thread(target=work, args=arguments, daemon=True))
        self._threads[-1].start()

    def _accept(self):
        with suppress(OSError):
            while near := self._listener.accept()[0]:
                if not self.up:
                    near.close()
                    continue
                far = socket.socket(socket.AF_UNIX)
                far.connect(str(DOCKER))
                self._open += [near, far]
                for ends in ((near, far), (far, near)):
                    self._start(self._pass_on, *ends)

    @staticmethod
    def _pass_on(source, target):
        with suppress(OSError):
            while data := source.recv(65536):
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)


@pytest.mark.skipif(not DOCKER.exists(), reason="needs Docker's usual socket")
def test_a_run_outlasts_docker_going_away(tmp_path, monkeypatch):
    with closing(Relay(tmp_path / "d")) as relay:
        monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path / 'd'}")
        job = play(
            tmp_path,
            [FIX, lambda _: relay.cut(2) or bash("ls"), TEST, lambda _: relay.cut(2) or DONE],
            sandbox="docker",
        )
    assert job.result.tag == "verified"
    assert "rebuilt" in job.cast.told("root")


def test_a_bug_in_the_boundary_blames_no_one_and_verifies_nothing(tmp_path, monkeypatch):
    with staged(tmp_path, HONEST) as job:
        with monkeypatch.context() as patch:
            patch.setattr(boundary, "extract", lambda *_: 1 / 0)
            job.run()
        assert (job.result.tag, job.result.outcome) == ("unverified", "done")
        assert "no fault of the agent" in job.agent().reasons[0]
        assert job.resume().result.tag == "verified"


def test_a_check_that_cannot_run_is_not_added_to_a_run(tmp_path):
    with staged(tmp_path, HONEST) as job:
        records = len(job.run().stored.read().entries)
        with pytest.raises(countersign.Refusal, match="no-such-runner"):
            job.answer("More.", checks="no-such-runner")
    assert len(job.stored.read().entries) == records


def test_a_resume_does_not_cover_up_a_ledger_that_was_cut_short(tmp_path):
    with staged(tmp_path, HONEST) as job:
        ledger = job.run().stored.folder / "ledger.jsonl"
        ledger.write_bytes(b"".join(ledger.read_bytes().splitlines(keepends=True)[:-3]))
        job.resume()
    assert any("cut short" in note for note in job.result.notes)
