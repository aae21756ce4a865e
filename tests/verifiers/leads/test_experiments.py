"""Lines that did not run and mutants that survived, with each language's real tools."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from countersign.sandboxes.protocol import SandboxError
from countersign.verifiers.leads.search import search_for_leads
from support.examining import examining

# Each test tries fee(5) and fee(20): nothing negative, and not the boundary at 10.
BODY = "if (n < 0) {\n  return -1;\n}\nif (n > 10) {\n  return 7;\n}\nreturn 3;\n"
PYTHON = (
    'def fee(n):\n    """Cents."""\n    if n < 0:\n        return -1\n    if n > 10: return 7\n    return 3\n'
)
PYTHON_TEST = {"test_fee.py": "from fee import fee\ndef test_fee(): assert (fee(5), fee(20)) == (3, 7)\n"}
ASSERT = "assert.deepEqual([fee(5), fee(20)], [3, 7]);"
PYTEST = "python3 -m pytest -q"
PROJECTS = {
    "python": ("fee.py", PYTHON, PYTHON_TEST, PYTEST),
    "commonjs": (
        "fee.js",
        f'#!/usr/bin/env node\n"use strict"\nexports.fee = function (n) {{\n{BODY}}}\n',
        {"fee.test.js": 'test("fee", () => expect([5, 20].map(require("./fee").fee)).toEqual([3, 7]));'}
        | {"package.json": "{}"},
        "jest",
    ),
    "module": (
        "fee.mjs",
        f"export function fee(n) {{\n{BODY}}}\n",
        {"fee.test.mjs": f'import assert from "assert"; import {{ fee }} from "./fee.mjs"; {ASSERT}'},
        "node --test",
    ),
    "typescript": (
        "fee.ts",
        f"export function fee(n: number): number {{\n{BODY}}}\n",
        {"fee.test.js": f'const assert = require("assert"), {{ fee }} = require("./fee.js"); {ASSERT}'},
        "tsc --strict --skipLibCheck --lib es5 fee.ts && node fee.test.js",
    ),
    "go": (
        "fee.go",
        f"package fee\n\nfunc Fee(n int) int {{\n{BODY}}}\n",
        {
            "go.mod": "module fee\n\ngo 1.19\n",
            "fee_test.go": 'package fee\nimport "testing"\n'
            "func TestFee(t *testing.T) { if Fee(5) != 3 || Fee(20) != 7 { t.Fail() } }\n",
        },
        "go test ./...",
    ),
    "rust": (
        "src/lib.rs",
        f"pub const fn one() -> i32 {{ 1 }}\npub fn fee(n: i32) -> i32 {{\n{BODY}}}\n",
        {
            "Cargo.toml": '[package]\nname = "fee"\nversion = "0.1.0"\nedition = "2021"\n',
            "tests/fee.rs": "#[test]\nfn fees() { assert_eq!((fee::fee(5), fee::fee(20)), (3, 7)); }\n",
        },
        "cargo test --offline --test fee",
    ),
    "java": (
        "Fee.java",
        f"class Fee {{\n  static int fee(int n) {{\n{BODY}  }}\n}}\n",
        {
            "tests/FeeTest.java": "class FeeTest { public static void main(String[] words) "
            "{ assert Fee.fee(5) == 3 && Fee.fee(20) == 7; } }"
        },
        "javac -d out Fee.java tests/FeeTest.java && java -ea -cp out FeeTest",
    ),
}


@pytest.fixture(scope="module")
def held(tmp_path_factory):
    with examining(tmp_path_factory.mktemp("leads")) as held:
        yield held


def search(exam, runner):
    return search_for_leads(replace(exam, case=replace(exam.case, experiments=True)), runner)


@pytest.mark.parametrize("language", PROJECTS)
def test_it_finds_the_branch_and_the_boundary_that_no_test_tries(held_with_toolchains, language):
    path, source, files, check = PROJECTS[language]
    leads = held_with_toolchains(files, {path: source}, check, then=search)

    def lines(kind):
        return [source.splitlines()[lead.line - 1].strip(" ;") for lead in leads.found if lead.kind == kind]

    assert leads.missing == ()
    assert lines("not_run") == ["return -1"]
    assert any("n >= 10" in lead.detail for lead in leads.found)
    assert all(line.startswith("if") for line in lines("mutant"))
    assert not any("return 8" in lead.detail for lead in leads.found)


def test_lines_that_did_not_change_give_no_lead(held):
    before = PYTHON_TEST | {"fee.py": PYTHON.replace("return 3", "return 2")}
    leads = held(before, {"fee.py": PYTHON}, PYTEST, then=search)
    assert (leads.found, leads.missing) == ((), ())


def test_a_second_search_runs_nothing_and_finds_the_same(held):
    def twice(exam, runner):
        first, runner.backend = search(exam, runner), None
        return first, search(exam, runner)

    first, second = held(PYTHON_TEST, {"fee.py": PYTHON}, PYTEST, then=twice)
    assert first.found
    assert first == second


def test_a_check_that_refuses_the_marks_accuses_no_line(held):
    check = f"test $(wc -c <fee.py) -lt 200 && {PYTEST}"
    leads = held(PYTHON_TEST, {"fee.py": PYTHON}, check, then=search)
    assert leads.found == ()
    assert [(each.kinds, each.obstacle) for each in leads.missing] == [(("not_run", "mutant"), "failed")]


def test_a_lost_sandbox_costs_only_the_experiments(held):
    def lost(*_):
        raise SandboxError("gone")

    def without_sandboxes(exam, runner):
        return search(exam, SimpleNamespace(repository=runner.repository, runs=lost))

    leads = held(PYTHON_TEST, {"fee.py": f"{PYTHON}# TODO\n"}, PYTEST, then=without_sandboxes)
    assert [lead.kind for lead in leads.found] == ["stub"]
    assert [each.obstacle for each in leads.missing] == ["failed"]


def test_work_that_fails_its_exam_gets_no_experiment(held):
    leads = held(PYTHON_TEST, {"fee.py": PYTHON.replace("7", "8")}, PYTEST, then=search)
    assert [each.obstacle for each in leads.missing] == ["not_accepted"]
