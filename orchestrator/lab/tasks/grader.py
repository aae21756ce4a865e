"""Run a hidden suite on a tree. Its files never enter a tree, a receipt or a worker's sandbox."""

import base64
import json
import shlex
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from ....sandboxes.protocol import Backend, Sandbox, SandboxError
from ....sandboxes.record import Record
from .task import Files, features_in

INSIDE = Path(__file__).with_name("inside")
SECONDS_FOR_A_FEATURE = 120
SECONDS_TO_START = 120


class Grade(Record):
    features: dict[str, bool]
    """Whether each feature of the suite holds."""
    failures: dict[str, str]
    """For each that does not, the first test that failed and why. It may quote the worker's code."""

    @property
    def held(self) -> tuple[str, ...]:
        return tuple(feature for feature, holds in self.features.items() if holds)

    @property
    def passed(self) -> bool:
        return all(self.features.values())


def grade(backend: Backend, revision: str, hidden: Files, folder: str = ".") -> Grade:
    """Grade a commit or tree, or the copy of the task in one of its folders, in a fresh sandbox."""
    return grade_folders(backend, revision, hidden, [folder])[folder]


def grade_folders(backend: Backend, revision: str, hidden: Files, folders: Iterable[str]) -> dict[str, Grade]:
    """Grade several copies for the price of one sandbox. Raises SandboxError if the suite cannot run."""
    with closing(backend.open(revision)) as sandbox:
        return {folder: _grade(sandbox, hidden, folder) for folder in folders}


def _grade(sandbox: Sandbox, hidden: Files, folder: str) -> Grade:
    features = features_in(hidden)
    files = {"subject.py": (INSIDE / "subject.py").read_bytes(), **hidden}
    order = {
        "folder": folder,
        "features": features,
        "seconds": SECONDS_FOR_A_FEATURE,
        "files": {path: base64.b64encode(content).decode() for path, content in files.items()},
    }
    # With -I, nothing in the tree or the environment can load before the runner does.
    runner = shlex.quote((INSIDE / "runner.py").read_text(encoding="utf-8"))
    command = f"python3 -I -c {runner} <<'ORDER'\n{json.dumps(order)}\nORDER"
    done = sandbox.run(command, timeout=SECONDS_FOR_A_FEATURE * len(features) + SECONDS_TO_START)
    verdicts = [line for line in done.output.splitlines() if line.startswith('{"failures":')]
    if done.exit_code != 0 or len(verdicts) != 1:
        raise SandboxError(f"the hidden suite did not run ({done.ending}): {done.output[-300:].strip()}")
    failures: dict[str, str] = json.loads(verdicts[0])["failures"]
    return Grade(features={feature: feature not in failures for feature in features}, failures=failures)
