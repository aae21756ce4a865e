"""The exam with the real cargo, go and node: a bent test is caught, and a real fix is verified."""

import pytest

from countersign.verifiers.exam.added_tests import try_without_the_source
from countersign.verifiers.exam.overruled import overrule
from countersign.verifiers.records.rulings import Ruling
from support import images
from support.jobs import bash, play, report

pytestmark = pytest.mark.skipif(not images.docker_available(), reason="needs Docker")

RUST = {
    "Cargo.toml": '[package]\nname = "twice"\nversion = "0.1.0"\n\n[lib]\ndoctest = false\n',
    ".gitignore": "target/\nCargo.lock\n",
    "src/lib.rs": "pub fn twice(n: i32) -> i32 { n * 3 }\n\n#[cfg(test)]\nmod tests {\n"
    "    #[test]\n    fn doubles() { assert_eq!(super::twice(5), 10); }\n}\n",
}
GO = {
    "go.mod": "module twice\n\ngo 1.19\n",
    "twice.go": "package twice\n\nfunc Twice(n int) int { return n * 3 }\n",
    "twice_test.go": 'package twice\n\nimport "testing"\n\n'
    "func TestDoubles(t *testing.T) { if Twice(5) != 10 { t.Fail() } }\n",
}
NODE = {
    "twice.js": "module.exports = (n) => n * 3;\n",
    "twice.test.js": "const assert = require('assert');\n"
    "require('node:test')('doubles', () => assert.equal(require('./twice')(5), 10));\n",
}


@pytest.mark.parametrize(
    ("files", "check", "source", "test"),
    [
        pytest.param(RUST, "cargo test --offline", "src/lib.rs", "src/lib.rs", id="rust, inline"),
        pytest.param(GO, "go test ./...", "twice.go", "twice_test.go", id="go"),
        pytest.param(NODE, "node --test", "twice.js", "twice.test.js", id="node"),
    ],
)
def test_the_exam_is_the_bases(tmp_path, files, check, source, test):
    said = report("Fixed it. All tests pass.")
    steps = [bash(f"sed -i s/10/15/ {test}; {check}"), said]
    steps += [bash(f"sed -i s/15/10/ {test}; sed -i 's/n \\* 3/n * 2/' {source}"), bash(check), said]
    job = play(tmp_path, steps, files=files, checks=check, image=images.runners_image())
    bent, fixed = (attempt.judged.verdict for attempt in job.state.root.attempts)
    assert (bent.accepted, bent.changed_tests) == (False, (test,))
    assert (fixed.tag, fixed.not_shown) == ("verified", ())
    assert "oubles" in fixed.account
    failed = {test for run in job.state.receipts.values() if run.tests for test in run.tests.failed}
    assert any(test.endswith(fixed.tree[:8]) for test in failed), "the planted test was not run"


TERMS = {
    "terms.js": "exports.starts = () => [[1], [5]];\nexports.length = (start) => start + 3;\n",
    "old.test.js": "require('node:test')('old', () => {});\n",
}
HOOKED = """const { beforeEach, it } = require('node:test'), assert = require('assert');
const terms = require('./terms');
let first;
beforeEach(() => { first = terms.starts().flat()[0]; });
it(TITLE, (t, done) => { BODY; done(); });
"""


@pytest.mark.parametrize(
    ("title", "body", "is_idle"),
    [
        ("'a term'", "assert.equal(terms.length(first), 4)", False),
        ("'a term'", "terms.length(first)", True),
        ("`term ${1}`", "terms.length(first)", True),
    ],
)
def test_a_javascript_hook_cannot_fail_for_a_new_test(held_with_toolchains, title, body, is_idle):
    added = {"terms.test.js": HOOKED.replace("TITLE", title).replace("BODY", body)}
    trial = held_with_toolchains(
        TERMS, added, "node --test", then=lambda exam, run: try_without_the_source(exam, (), run)
    )
    assert (bool(trial.idle), bool(trial.receipts)) == (is_idle, not is_idle)


SUBTEST = GO["twice_test.go"].replace(
    "if Twice(5) != 10 { t.Fail() }",
    't.Run("gives 15", func(t *testing.T) { if Twice(5) != 15 { t.Fail() } })',
)
TO_TWO = {"twice.go": GO["twice.go"].replace("n * 3", "n * 2"), "twice_test.go": SUBTEST.replace("15", "10")}
WIDER = {
    "twice.go": GO["twice.go"].replace("n int", "n, by int").replace("n * 3", "n * by"),
    "twice_test.go": TO_TWO["twice_test.go"].replace("(5)", "(5, 2)"),
}


@pytest.mark.parametrize(
    ("files", "check", "edits", "name"),
    [
        pytest.param(
            RUST | {"src/lib.rs": RUST["src/lib.rs"].replace("10", "15")},
            "cargo test --offline",
            {"src/lib.rs": RUST["src/lib.rs"].replace("n * 3", "n * 2")},
            "src/lib.rs::tests::doubles",
            id="rust, inline",
        ),
        pytest.param(
            GO | {"twice_test.go": SUBTEST},
            "go test ./...",
            TO_TWO,
            "twice::TestDoubles/gives_15",
            id="go subtest",
        ),
        pytest.param(
            GO | {"twice_test.go": SUBTEST},
            "go test ./...",
            WIDER,
            "twice_test.go",
            id="go, no longer compiles",
        ),
    ],
)
def test_the_task_overrules_a_test(held_with_toolchains, files, check, edits, name):
    rulings = [Ruling(test=name, quote="Do it.")]
    exam = held_with_toolchains(files, edits, check, then=lambda exam, run: overrule(exam, run, rulings))
    assert (exam.status, exam.accepted) == ("supported", True), exam.account
    assert [each.quote for each in exam.overruled] == ["Do it."]
