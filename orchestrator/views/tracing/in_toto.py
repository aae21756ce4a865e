"""A run as an in-toto Statement about the commit that was judged, with the test-result predicate."""

import hashlib
from typing import Any

from ....sandboxes.git import Repository
from ....sandboxes.git.process import Git
from ....sandboxes.refusal import Refusal
from ...ledger.masking import mask_within, public_scrubber
from ...ledger.runs import StoredRun
from ...ledger.state import RunState
from .cases import Result, cases_of
from .record_checks import check_record

STATEMENT = "https://in-toto.io/Statement/v1"
TEST_RESULT = "https://in-toto.io/attestation/test-result/v0.1"
LISTS: dict[Result, str] = {"passed": "passedTests", "open": "warnedTests", "failed": "failedTests"}


def in_toto_statement(run: StoredRun) -> dict[str, Any]:
    checks, state = check_record(run)
    # The statement names a commit, so it stays true when the branch is merged and deleted.
    if fault := next((check for check in checks if not check.holds and check.part != "branch"), None):
        raise Refusal(f"run {run.id} cannot be attested. {fault.detail}")
    assert state
    if not (commit := judged_commit(state)):
        raise Refusal(f"run {run.id} has no verdict on a commit; `countersign show` says what happened")
    # GitHub's attestation action takes no digest but SHA-2.
    digest = {
        "gitCommit": commit,
        "sha256": hashlib.sha256(commit_object(run.repository, commit)).hexdigest(),
    }
    cases = cases_of(state)
    return {
        "_type": STATEMENT,
        "subject": [{"name": commit, "digest": digest}],
        "predicateType": TEST_RESULT,
        "predicate": {
            "result": "FAILED" if any(case.result == "failed" for case in cases) else "PASSED",
            "configuration": _configuration(run, state),
            **{key: [case.name for case in cases if case.result == result] for result, key in LISTS.items()},
        },
    }


def judged_commit(state: RunState) -> str | None:
    """Not the branch's, which lacks work that was not accepted. Research judges no commit."""
    root = state.root
    if not (state.ended and root and root.attempts) or root.brief.kind == "research":
        return None
    return root.attempts[-1].commit


def commit_object(repository: Repository, commit: str) -> bytes:
    return Git(repository.root).run("cat-file", "commit", commit)


def _configuration(run: StoredRun, state: RunState) -> list[dict[str, Any]]:
    verdict = state.root.verdict if state.root else None
    facts = {
        "run": run.id,
        "checks": (*state.settings.checks, *state.settings.final_checks),
        "restsOn": verdict.rests_on if verdict else (),
        "auditor": verdict.auditor if verdict else None,
        "auditorKnownToBeOfAnotherMaker": bool(verdict and verdict.auditor and not verdict.same_maker),
        "scripted": state.started.scripted,
    }
    base = {"name": "base", "digest": {"gitCommit": state.started.base}}
    return [base, {"name": "countersign", "annotations": mask_within(facts, public_scrubber(state))}]
