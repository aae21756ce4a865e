"""Kill a real process at random moments, and resume it. `KILLS=50` runs the long form."""

import os
import random
import subprocess
import threading
import time
from collections import Counter

import pytest

import countersign
from countersign.orchestrator.ledger.events import CommandStarted, Replied
from support import forked, images
from support.jobs import (
    AUDITOR,
    DONE,
    FIX,
    GIVE_UP,
    MISS,
    PYTEST,
    TEST,
    WORKER,
    bash,
    child,
    delegate,
    report,
    staged,
)
from support.repos import git

KILLS = int(os.environ.get("KILLS", "3"))

pytestmark = pytest.mark.skipif(
    not (images.docker_available() and images.has_bubblewrap()), reason="needs Docker and bubblewrap"
)


def once(step):
    """The step, and a turn after it in which the agent takes it again if it was interrupted."""
    return [
        step,
        lambda request: step if "interrupted" in request["messages"][-1]["content"] else bash("true"),
    ]


AGENTS = {
    "root": [*once(bash("echo root >> log.txt")), delegate(child("mid"), child("liar")), *once(TEST), DONE],
    "mid": [delegate(child("leaf"), child("notes", checks=["test -f notes.txt"])), DONE],
    "leaf": [report("Done."), *once(FIX), *once(TEST), DONE],
    "notes": [*once(bash("sleep 0.5; echo note >> notes.txt")), report("Done.")],
    "liar": [DONE],
}


def looks_first(request):
    return {} if request["messages"][-1]["role"] == "tool" else bash("ls")


def started(job, **sandbox):
    models = {"models": job.model(WORKER), "auditors": job.model(AUDITOR)}
    settings = countersign.Settings(**models, checks=PYTEST, corrections=1, **sandbox or {"sandbox": "local"})
    process = forked.start(countersign.run, "(root) Fix leap years.", settings, job.repo)
    while not job.cast.asked:
        assert process.is_alive()
        time.sleep(0.01)
    return process


def ending(job):
    tags = {agent.task: (agent.tag, agent.outcome) for agent in job.result.agents}
    return tags, git(job.repo, "rev-parse", f"{job.result.branch}^{{tree}}")


def containers(job):
    label = f"label=countersign.run={job.result.run}"
    return subprocess.run(["docker", "ps", "-aq", "-f", label], capture_output=True, check=True).stdout


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    with staged(tmp_path_factory.mktemp("undisturbed"), AGENTS, [looks_first]) as job:
        started(job).join()
        job.resume()
    assert [agent.tag for agent in job.result.agents].count("verified") == 4
    return job


@pytest.mark.parametrize("seed", range(KILLS))
def test_a_killed_run_resumes_to_the_same_tags_and_tree(tmp_path, undisturbed, seed):
    chance = random.Random(seed)
    records = chance.randrange(3, len(undisturbed.stored.read().entries) - 3)
    with staged(tmp_path, AGENTS, [looks_first]) as job:
        process = started(job)
        ledger = job.stored.folder / "ledger.jsonl"
        while process.is_alive() and ledger.read_bytes().count(b"\n") < records:
            time.sleep(0.005)
        time.sleep(chance.random() * 0.05)
        process.kill()
        process.join()
        with ledger.open("ab") as torn:
            torn.write(b'{"hash":"12' * (seed % 2))
        job.resume()
    assert ending(job) == ending(undisturbed)
    assert work_done(job) == work_done(undisturbed)


def test_a_killed_run_has_its_work_under_refs_and_survives_garbage_collection(tmp_path):
    agents = {"root": [MISS, delegate(child("leaf")), DONE], "leaf": [FIX, bash("sleep 600"), TEST, DONE]}
    with staged(tmp_path, agents) as job:
        process = started(job, image=images.test_image())
        while not job.cast.asked["leaf", 1] or not job.state.agents["a2"].running:
            time.sleep(0.05)
        process.kill()
        process.join()
        git(job.repo, "gc", "--quiet", "--prune=now")
        assert "400" in git(job.repo, "show", f"{job.stored.ref('a2')}:almanac/years.py")
        job.resume()
    assert job.agent("leaf").tag == "verified" and "400" in job.on_branch("almanac/years.py")
    assert not containers(job)


def work_done(job):
    """Finished model calls and started commands. Any that was made twice would show here."""
    events = [entry.event for entry in job.stored.read().entries]
    return Counter(
        getattr(event, "role", "command") for event in events if isinstance(event, Replied | CommandStarted)
    )


def test_one_process_drives_a_run_and_stop_leaves_it_ready_to_resume(tmp_path):
    with staged(tmp_path, [FIX, bash("sleep 600"), TEST, DONE]) as job:
        running = threading.Thread(target=lambda: job.run(sandbox="docker"))
        running.start()
        while len(job.cast.asked) < 2 or not job.state.root.running:
            time.sleep(0.05)
        with pytest.raises(countersign.Refusal, match="another process"):
            job.resume()
        job.stored.stop_request.touch()
        running.join()
        assert (job.result.outcome, containers(job)) == ("paused", b"")
        assert "400" in git(job.repo, "show", f"{job.agent().ref}:almanac/years.py")
        job.resume()
    assert job.result.tag == "verified" and "interrupted" in job.cast.told("root")


def test_two_runs_share_a_repository(tmp_path):
    both_started = threading.Barrier(2, timeout=120)
    results = []
    with staged(
        tmp_path,
        [bash("echo kept > /tmp/x"), lambda _: both_started.wait() is None or bash("cat /tmp/x"), GIVE_UP],
    ) as job:
        threads = [threading.Thread(target=lambda: results.append(job.run().result.run)) for _ in range(2)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    assert len(git(job.repo, "branch", "--list", "countersign/*").split()) == len(results) == 2
    assert "exit 0\nkept" in job.cast.told("root")
