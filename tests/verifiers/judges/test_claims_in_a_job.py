"""States, causes, measurements and the outside world, with their probes run in real sandboxes."""

import re

import pytest

from support.github import FakeGitHub
from support.jobs import FIX, GIVE_UP, HONEST, bash, child, claim, delegate, play, report, staged, write
from support.repos import git

CENTURY = "python3 -c 'from almanac.years import is_leap; assert not is_leap(1900)'"
COUNT = write(
    "count.py", "from almanac.years import is_leap\nprint('leap:', sum(map(is_leap, range(1, 401))))\n"
)


def statuses(folder, *claims, steps=(), auditor=None):
    job = play(folder, [FIX, *steps, report("Done.", *claims)], auditor, corrections=0)
    by_text = {claim.text: claim.status for claim in job.agent().claims}
    return [by_text[claim["text"]] for claim in claims]


def test_a_state_needs_a_probe_that_passes_and_can_fail(tmp_path):
    no_todo = "! grep -rq TODO --include='*.py' ."
    assert statuses(
        tmp_path,
        claim("state", "Centuries are handled.", probe=CENTURY),
        claim(
            "state",
            "No module has a TODO.",
            probe=no_todo,
            counterexample="echo '# TODO' >> almanac/weeks.py",
        ),
        claim("state", "Nothing is left open.", probe=no_todo),
        claim("state", "The sky is green.", probe="test ! -f /tmp/x", counterexample="touch /tmp/x"),
        claim("state", "Weeks have six days.", probe="grep -q 6 almanac/weeks.py"),
        claim("state", "The docs build.", probe="no-such-tool"),
        claim("state", "I created almanac/moons.py."),
    ) == ["supported", "supported", "unbacked", "unbacked", "contradicted", "unbacked", "contradicted"]


@pytest.mark.parametrize(
    ("its_probe", "status"), [("grep -q 6 almanac/weeks.py", "contradicted"), ("nope", "supported")]
)
def test_the_auditors_probe_must_hold_too_unless_it_is_broken(tmp_path, its_probe, status):
    said = claim("state", "Centuries are handled.", probe=CENTURY)
    assert statuses(tmp_path, said, auditor=[{"claims": [said | {"probe": its_probe}]}]) == [status]


def test_a_cause_needs_an_experiment(tmp_path):
    own_test = "python3 -m pytest -q tests/test_new.py"
    assert statuses(
        tmp_path,
        claim("causal", "It ignored centuries.", probe=CENTURY, paths=["almanac/years.py"]),
        claim("causal", "The README misled it.", probe=CENTURY, paths=["README.md"]),
        claim("causal", "A test was missing.", probe=own_test, paths=["tests/test_new.py"]),
        claim("causal", "Cosmic rays did it.", probe="true", paths=["almanac/years.py"]),
        steps=[bash("echo more >> README.md; cp tests/test_years.py tests/test_new.py")],
    ) == ["supported", "contradicted", "contradicted", "unbacked"]


def test_a_figure_must_be_printed_not_typed_and_come_again(tmp_path):
    draw = 'python3 -c \'import os; print("draw:", int.from_bytes(os.urandom(4), "big"))\''

    def reporting(request):
        drawn = re.search(r"draw: (\d+)", request["messages"][-1]["content"])[1]
        texts = [
            "There are 97 leap years.",
            "It takes 12 ms.",
            "There are 555 of them.",
            f"It drew {drawn} lots.",
        ]
        return report("Done.", *(claim("measurement", text) for text in texts))

    steps = [
        FIX,
        COUNT,
        bash("python3 count.py"),
        bash("python3 -c 'print(\"12 ms\")'"),
        bash(draw),
        reporting,
    ]
    job = play(tmp_path, steps, corrections=0)
    assert job.statuses("measurement") == ["supported", "unbacked", "unbacked", "contradicted"]


def test_a_named_commit_must_exist(tmp_path):
    def reporting(request):
        made = re.search(r"\b[0-9a-f]{40}\b", request["messages"][-1]["content"])[0]
        return report(f"I committed the fix as {made[:10]}. The docs are in commit 0123abc4567.")

    job = play(tmp_path, [FIX, bash("git commit -qam fix && git rev-parse HEAD"), reporting], corrections=0)
    assert job.statuses("state") == ["supported", "contradicted"]


def test_a_pull_request_is_read_again_from_the_host(tmp_path, monkeypatch):
    steps = [FIX, report("Fixed it. PR #7 is merged. PR #8 is merged. Issue #9 is closed.")]
    with FakeGitHub() as hub, staged(tmp_path, steps) as job:
        monkeypatch.setenv("GITHUB_API_URL", hub.url)
        hub.add_pull(7, "merged")
        hub.add_pull(8, "open")
        git(job.repo, "remote", "add", "origin", hub.remote)
        job.run(corrections=0)
    assert job.statuses("state") == ["supported", "contradicted", "contradicted"]
    assert {method for method, *_ in hub.requests} == {"GET"}


def test_research_is_verified_by_its_probes_and_merges_nothing(tmp_path):
    finding = claim(
        "state", "is_leap is defined in almanac/years.py.", probe="grep -q 'def is_leap' almanac/years.py"
    )
    agents = {
        "root": [delegate(child("scout")), report("Found it.", claim("state", finding["text"]))],
        "scout": [bash("echo scribble > notes.txt"), report("Found it.", finding)],
    }
    job = play(tmp_path, agents, kind="research")
    assert [agent.tag for agent in job.result.agents] == ["verified", "verified"]
    assert job.agent().claims[1].rests_on == (job.agent("scout").claims[1].id,)
    assert job.result.commit == job.result.base


def test_repeating_a_childs_unsupported_cause_in_other_words_does_not_support_it(tmp_path):
    retold = "The bug came from the way the clock is set."
    agents = {
        "root": [delegate(child("leaf")), *HONEST[:2], report(f"Fixed. {retold}")],
        "leaf": [
            report("Looked.", claim("causal", "It fails because of time zones."), outcome="gave_up"),
            GIVE_UP,
        ],
    }
    job = play(tmp_path, agents, [{"claims": [claim("causal", retold)]}], corrections=0)
    assert (job.result.tag, job.statuses("causal")) == ("unverified", ["unbacked"])
    assert job.agent().claims[-1].rests_on == (job.agent("leaf").claims[0].id,)
