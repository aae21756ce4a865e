"""Run `countersign check` as the action's inputs ask, and write the run's files."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from ...sandboxes.git import Repository
from ...sandboxes.refusal import Refusal
from ..ledger.runs import Recording, StoredRun
from ..views.page import render_page
from ..views.tracing.in_toto import commit_object, in_toto_statement, judged_commit
from ..views.tracing.junit import junit_report
from .workflow import log

COMPLAINT = "countersign: "


def run_check(url: str) -> StoredRun:
    # Without -P, Python would import from the checkout, which may be the pull request's.
    command = [sys.executable, "-P", "-m", "countersign", "check", url, "--json", *_flags()]
    complaint = None
    with tempfile.TemporaryFile() as answer:
        with subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=answer, stderr=subprocess.PIPE, errors="replace"
        ) as check:
            for line in check.stderr or ():
                log(line)
                complaint = line.removeprefix(COMPLAINT).strip() if line.startswith(COMPLAINT) else None
        answer.seek(0)
        if not (printed := answer.read()):
            raise Refusal(complaint or f"the check ended with status {check.returncode}; see the job's log")
    return StoredRun(Repository.open(Path()), json.loads(printed)["run"])


def write_files(run: StoredRun, recording: Recording) -> Path:
    folder = Path(tempfile.mkdtemp(prefix="countersign-", dir=os.environ["RUNNER_TEMP"]))
    texts = {"report.html": render_page(run, recording), "junit.xml": junit_report(recording.state)}
    if commit := judged_commit(recording.state):
        statement = in_toto_statement(run)
        texts["in-toto.json"] = json.dumps(statement, indent=1)
        # GitHub's attestation action takes a statement in these two parts.
        texts["predicate.json"] = json.dumps(statement["predicate"], indent=1)
        (folder / "commit").write_bytes(commit_object(run.repository, commit))
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def _flags() -> list[str]:
    named = {"--auditor": os.environ["INPUT_AUDITOR"], "--max-cost": os.environ["INPUT_MAX_COST"]}
    try:
        more = shlex.split(os.environ["INPUT_FLAGS"].replace("\\\n", ""))
    except ValueError as error:
        raise Refusal(f"the input `flags` cannot be split into words: {str(error).lower()}") from error
    return [*(f"{flag}={value.strip()}" for flag, value in named.items() if value.strip()), *more]
