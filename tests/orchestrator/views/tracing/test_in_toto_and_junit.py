"""The in-toto and JUnit exports, read by the libraries of those formats."""

import hashlib
import json
import shutil
import subprocess
from dataclasses import replace

import pytest
from google.protobuf.json_format import Parse, ParseDict
from in_toto_attestation.predicates.test_result.v0 import test_result_pb2
from in_toto_attestation.v1 import statement_pb2
from in_toto_attestation.v1.resource_descriptor import ResourceDescriptor
from in_toto_attestation.v1.statement import Statement
from junitparser import JUnitXml

from countersign.orchestrator.views.tracing.cases import cases_of
from support.cli import countersign
from support.jobs import BROKEN, DONE, FIX, TEST, claim, play, report, staged, write
from support.repos import git

KEY = "ghp_" + "a1B2c3D4e5F6" * 3
HIDDEN = "python3 -c 'from almanac.years import is_leap; assert is_leap(2400)'"
NEAT = f"Keep it neat ]]></failure> & \uffff é {KEY} {HIDDEN}"
LEAP = {
    "text": "Fix leap years.",
    "command": "python3 -c 'import almanac.years as y; assert not y.is_leap(2100)'",
}
TERMS = {
    "task": f"Fix leap years. {NEAT}",
    "contract": [{"requirements": [LEAP, {"text": NEAT, "review": "A matter of taste."}]}],
    "hidden_checks": HIDDEN,
    "corrections": 0,
}
BOAST = report("Fixed it.", claim("measurement", "It is 40 times faster."))


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    return play(tmp_path_factory.mktemp("honest"), [FIX, TEST, DONE], **TERMS)


def export(job, form, *words):
    printed = countersign("export", "--format", form, "--repo", job.repo, *words)
    assert not any(secret in printed.out for secret in (KEY, "2400", "2100"))
    return printed


def statement_of(job):
    text = export(job, "in-toto").out
    Statement.copy_from_pb(Parse(text, statement_pb2.Statement())).validate()
    statement = json.loads(text)
    for descriptor in ParseDict(statement["predicate"], test_result_pb2.TestResult()).configuration:
        ResourceDescriptor.copy_from_pb(descriptor).validate()
    return statement


def junit_of(job):
    [suite] = JUnitXml.fromstring(export(job, "junit").out.encode())
    results = {case.name.split()[0]: [type(each).__name__ for each in case.result] for case in suite}
    assert (suite.tests, suite.failures) == (len(results), list(results.values()).count(["Failure"]))
    return results


def test_a_verified_run_passes_and_what_is_for_review_stays_open(honest):
    statement, commit = statement_of(honest), honest.result.commit
    raw = subprocess.check_output(["git", "-C", honest.repo, "cat-file", "commit", commit])
    digest = {"gitCommit": commit, "sha256": hashlib.sha256(raw).hexdigest()}
    assert statement["subject"] == [{"name": commit, "digest": digest}]
    predicate = statement["predicate"]
    assert (predicate["result"], predicate["failedTests"]) == ("PASSED", [])
    assert predicate["passedTests"] == ["verdict", "q1 Fix leap years."]
    assert predicate["warnedTests"][0].endswith("[masked] [hidden check]")
    assert predicate["configuration"][1]["annotations"]["scripted"] is True
    assert junit_of(honest) == {"verdict": [], "q1": [], "q2": ["Skipped"]}


def test_an_unverified_run_fails_with_every_requirement_shown_and_so_does_work_built_on_it(tmp_path):
    terms = dict(TERMS)
    steps = [FIX, TEST, BOAST, write("almanac/days.py", "DAY = 24\n"), TEST, report("Added it.")]
    day = {"text": "Add DAY.", "command": "grep -q 24 almanac/days.py"}
    with staged(tmp_path, steps, contract=[*terms.pop("contract"), {"requirements": [day]}]) as job:
        job.run(**terms, on_unverified="advise")
        assert statement_of(job)["predicate"]["result"] == "FAILED"
        assert junit_of(job) == {"verdict": ["Failure"], "q1": [], "q2": ["Skipped"]}
        assert "40 times faster" in export(job, "junit").out
        assert job.answer("Add DAY.").result.tag == "verified"
    state = job.state
    assert "failed" not in [case.result for case in cases_of(state)]
    state.root.requests[1] = replace(state.root.requests[1], is_follow_up=True)
    assert [case.name for case in cases_of(state) if case.result == "failed"] == ["turn 1"]


def test_work_that_was_not_accepted_is_the_subject_and_the_base_is_not(tmp_path):
    job = play(tmp_path, [write("almanac/years.py", f"{BROKEN}# Fixed.\n"), DONE], **TERMS)
    statement = statement_of(job)
    assert job.result.commit == job.result.base
    assert "# Fixed." in git(job.repo, "show", f"{statement['subject'][0]['name']}:almanac/years.py")
    assert statement["predicate"]["result"] == "FAILED"
    assert statement["predicate"]["failedTests"] == ["verdict", "q1 Fix leap years."]


def test_a_run_that_has_not_ended_fails(honest):
    state = honest.state
    state.ended = None
    assert cases_of(state)[0][:2] == ("verdict", "failed")


def test_a_statement_needs_the_whole_ledger_but_not_the_branch(honest, tmp_path):
    job = replace(honest, repo=shutil.copytree(honest.repo, tmp_path / "copy"))
    git(job.repo, "branch", "-D", job.result.branch)
    assert statement_of(job)["predicate"]["result"] == "PASSED"
    assert export(job, "in-toto", "--content").status == 2
    git(job.repo, "update-ref", "-d", job.stored.ref("ledger"))
    refused = export(job, "in-toto")
    assert (refused.status, refused.out) == (2, "") and "no anchor" in refused.err
