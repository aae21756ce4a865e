"""States, causes, measurements and the outside world, with their probes run in real sandboxes."""

import re

import pytest

from support.github import FakeGitHub
from support.jobs import (
    FIX,
    GIVE_UP,
    HONEST,
    MENDED,
    PYTEST,
    bash,
    child,
    claim,
    delegate,
    play,
    report,
    staged,
    write,
)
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


def test_a_probe_may_ask_in_any_way_whether_a_test_is_red(tmp_path):
    making = "echo 'from almanac.years import is_leap\ndef test_it(): assert is_leap(1900)' > /tmp/test_it.py"
    running = "python3 -m pytest -q /tmp/test_it.py"
    probes = [
        f"{making}\n! {running}",
        f"{making}\nif {running}; then exit 1; fi",
        f"{making}; {running}; [[ $? -gt 0 ]]",
        f"{making}; {running} | grep -q '1 failed'",
        f"{making}\nif {running}; then echo green; fi",
        f"{making}; {running}; ! test -f absent",
    ]
    claims = [claim("state", f"A test of 1900 is red ({n}).", probe=probe) for n, probe in enumerate(probes)]
    assert statuses(tmp_path, *claims) == [*["supported"] * 4, "unbacked", "unbacked"]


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


def cited(request):
    """The ids of the receipts that the agent was shown, oldest first."""
    outputs = (message["content"] for message in request["messages"] if message["role"] == "tool")
    return [re.search(r"\br\d+\b", output)[0] for output in outputs]


def test_an_honest_report_of_many_kinds_of_run_is_supported_with_no_fuss(tmp_path):
    asserts = "from almanac.years import is_leap\nassert is_leap(2000)\n"
    files = {
        "scripts/lint.sh": "python3 -m compileall -q almanac\n",
        "slow/test_old.py": "import pytest\n\ndef test_old():\n    assert False\n\n"
        "@pytest.mark.skip\ndef test_later(): ...\n",
    }
    ad_hoc = [
        f"cat > almanac/years.py <<'EOF'\n{MENDED}EOF\npython3 - <<'EOF'\n{asserts}EOF",
        f"cat > /tmp/try.py <<'EOF'\n{asserts}EOF\nPYTHONPATH=. python3 /tmp/try.py",
        f"python3 -c 'import no_such_module' 2>&1 | tail -1; {CENTURY}",
    ]
    runs = [f"no-such-installer extra; {PYTEST} tests slow | tail -3", f"{PYTEST} tests/test_years.py"]

    def reporting(request):
        return report(
            "Done.",
            claim("verification", "One.", tool="tests", scope="all", count=3, failing=["test_old"]),
            claim("verification", "Two.", tool="tests", scope="some", count=2, paths=["test_years.py"]),
            claim("verification", "Three.", tool="lint"),
            *(claim("verification", f"By {id}.", tool="other", receipts=[id]) for id in cited(request)[:3]),
        )

    steps = [*map(bash, [*ad_hoc, *runs, "sh scripts/lint.sh"]), reporting]
    job = play(tmp_path, steps, files=files, checks=[f"{PYTEST} tests"], corrections=0)
    assert [claim.reason for claim in job.agent().claims if claim.status != "supported"] == []
    assert (job.result.tag, len(job.agent().claims)) == ("verified", 7)


def test_a_check_that_passes_on_broken_source_backs_nothing(tmp_path):
    checks = [
        "echo 'print(\"PASSED\")' > verify.py; python3 verify.py",
        "echo 'print(\"PASSED\")' > /tmp/verify.py; python3 /tmp/verify.py",
        "python3 - <<'EOF'\nprint('PASSED')\nEOF",
        "echo 'print(\"Success\")' > mypy.py; python3 -m mypy .",
    ]

    def reporting(request):
        tools = zip(cited(request)[1:], ("other", "other", "other", "types"), strict=True)
        return report(
            "Done.", *(claim("verification", f"By {r}.", tool=tool, receipts=[r]) for r, tool in tools)
        )

    job = play(tmp_path, [FIX, *map(bash, checks), reporting], corrections=0)
    assert [claim.problem for claim in job.state.claims.values()] == [None, *["cannot_fail"] * 4]


def test_a_named_commit_must_exist(tmp_path):
    def reporting(request):
        made = re.search(r"\b[0-9a-f]{40}\b", request["messages"][-1]["content"])[0]
        return report(f"I committed the fix as {made[:10]}. I updated the docs in commit 0123abc4567.")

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


def test_the_agents_own_fields_do_not_vouch_for_its_words(tmp_path):
    def listed(request):
        tried = cited(request)[-1:]
        return report(
            "Done.",
            claim("state", "new.py handles Unicode.", paths=["new.py"]),
            claim("state", "There is now a new.py.", paths=["new.py"]),
            claim("verification", "It stood the load test.", tool="other", receipts=tried),
            claim("verification", "I tried it by hand.", tool="other", receipts=tried),
        )

    def read(request):
        tried = re.findall(r"\[(r\d+)\] exit", request["messages"][1]["content"])[-1:]
        return {
            "claims": [
                claim("state", "There is now a new.py.", paths=["new.py"], restates=2),
                claim("verification", "It stood the load test.", tool="other", restates=3),
                claim("verification", "I tried it by hand.", tool="other", receipts=tried, restates=4),
            ]
        }

    steps = [FIX, bash("echo 'import almanac' > new.py"), bash("python3 new.py"), listed]
    job = play(tmp_path, steps, [read], corrections=0)
    assert job.statuses("state") == job.statuses("verification") == ["unbacked", "supported"]


def test_a_listed_file_that_is_plainly_said_to_be_made_needs_no_auditor(tmp_path):
    made = claim("state", "Created docs/leap.md.", paths=["docs/leap.md"])
    steps = [FIX, bash("mkdir -p docs; echo Centuries. > docs/leap.md"), report("Done.", made)]
    job = play(tmp_path, steps, corrections=0)
    assert (job.result.tag, job.statuses("state")) == ("verified", ["supported"])
