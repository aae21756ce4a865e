"""States and causes. The runs are simulated."""

from copy import copy
from dataclasses import replace

import pytest

from countersign.sandboxes.receipts import Flag
from countersign.verifiers.claims.reported import Probe
from countersign.verifiers.records.verdicts import Claim
from support.judging import A, claim, finding, ran

MASKED = (Flag(kind="masked_failure", detail="`|| true` hid that."),)
FAILS_BEFORE = {("./probe", "base"): ran("./probe", code=1)}


def with_files(project, files):
    project = copy(project)
    project.tree = project.repository.edit(project.tree, files)
    return project


@pytest.mark.parametrize("kind", ["state", "causal"])
@pytest.mark.parametrize(
    ("elsewhere", "status"),
    [(ran("./probe", code=1), "supported"), (ran("./probe", flags=MASKED), "unbacked")],
)
def test_a_probe_that_swallows_its_failure_cannot_fail(project, kind, elsewhere, status):
    afresh = {("./probe", "base"): elsewhere, ("./probe", "broken"): elsewhere}
    assert finding(project, claim(kind, probe="./probe", paths=["lib.py"]), afresh=afresh).status == status


@pytest.mark.parametrize(
    ("kind", "output", "status"),
    [
        ("state", "AssertionError", "contradicted"),
        ("causal", "AssertionError", "unbacked"),
        ("state", "ModuleNotFoundError: No module named 'numpy'", "supported"),
        ("causal", "ModuleNotFoundError: No module named 'numpy'", "supported"),
    ],
)
def test_the_auditors_probe_must_hold_too_if_it_runs(project, kind, output, status):
    said, its_own = claim(kind, probe="./probe", paths=["lib.py"]), "python3 -c 'import numpy'"
    said = replace(said, probes=(*said.probes, Probe(its_own, None, by_auditor=True)))
    assert finding(project, said, afresh=FAILS_BEFORE | {its_own: ran(its_own, output, 1)}).status == status


@pytest.mark.parametrize(
    ("probe", "status"), [("pytest | grep -q '1 failed'", "supported"), ("pytest || true", "unbacked")]
)
def test_a_probe_may_show_that_a_test_fails(project, probe, status):
    afresh = {(probe, "now"): ran(probe, code=0, statuses={A: "failed"}, flags=MASKED)}
    assert finding(project, claim("state", probe=probe), afresh=afresh).status == status


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("docs/new.md", "supported"),
        ("new.md", "supported"),
        ("/workspace/docs/new.md", "supported"),
        ("docs/other.md", "contradicted"),
        ("/tmp/never.txt", "contradicted"),
        ("lib.py", None),
        ("/tmp/scratch.txt", None),
        ("tidied.py", None),
    ],
)
def test_a_file_said_to_exist_is_looked_for_and_shows_something_only_if_new(project, path, status):
    project = with_files(project, {"docs/new.md": b"New.\n"})
    scratch = ran("touch /tmp/scratch.txt tidied.py", on=with_files(project, {"tidied.py": b""}).tree)
    assert getattr(finding(project, claim("state", "heard", paths=[path]), scratch), "status", None) == status


def test_that_a_file_exists_does_not_support_what_a_child_said_of_it_in_vain(project):
    project, said = with_files(project, {"new.py": b""}), claim("state", "heard", paths=["new.py"])
    about = {"id": "c1", "agent": "a2", "kind": "state", "text": "", "source": "listed", "tree": ""}
    childs = Claim(status="unbacked", reason="", paths=("new.py",), **about)
    assert finding(project, said, child_claims=(childs,)) is None


@pytest.mark.parametrize(
    ("history", "status"),
    [
        ([ran("git commit -am Fix", "[main a6f4d5d] Fix")], "supported"),
        ([ran("git commit -am Fix", "[main a6f4d5d] Fix"), ran("echo a6f4d5d >> notes")], "supported"),
        ([ran("git commit -am a6f4d5d"), ran("git log", "a6f4d5d")], "contradicted"),
        ([ran("./print", "a6f4d5d")], "contradicted"),
    ],
)
def test_a_commit_must_have_been_shown_by_git(project, history, status):
    assert finding(project, claim("state", commit="a6f4d5d"), *history).status == status


@pytest.mark.parametrize("path", ["./lib.py", "/workspace/lib.py", "lib.py:2", "lib.py::f", "*.py"])
def test_a_causes_path_may_be_written_as_people_write_it(project, path):
    said = claim("causal", probe="./probe", paths=[path])
    assert finding(project, said, afresh=FAILS_BEFORE).status == "supported"


@pytest.mark.parametrize(
    ("paths", "status", "told"),
    [
        (["util.py"], "unbacked", "could be any of a/util.py, b/util.py"),
        (["nowhere.py"], "unbacked", "There is no file nowhere.py"),
        ([], "unbacked", "Name in `paths`"),
        (["a/util.py"], "contradicted", "still passes"),
    ],
)
def test_a_causes_path_must_name_one_file_that_matters(project, paths, status, told):
    project = with_files(project, {"a/util.py": b"", "b/util.py": b""})
    found = finding(project, claim("causal", probe="./probe", paths=paths), afresh=FAILS_BEFORE)
    assert (found.status, told in found.reason) == (status, True)
