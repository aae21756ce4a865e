"""What a repository shows of itself: how it is tested."""

import json
import re
from collections.abc import Callable

from ...sandboxes.git import Repository
from ..settings import Settings

PYTHON_TEST = re.compile(r"(^|/)(test_[^/]*|[^/]*_test|tests?)\.py$")
PYTEST_SETTINGS = ("pytest.ini", "conftest.py", "pyproject.toml", "setup.cfg", "tox.ini")
BY_MANIFEST = {
    "Cargo.toml": "cargo test",
    "go.mod": "go test ./...",
    "mvnw": "./mvnw -B test",
    "pom.xml": "mvn -B test",
    "gradlew": "./gradlew test",
    "build.gradle": "gradle test",
    "build.gradle.kts": "gradle test",
}


def find_test_command(repository: Repository, revision: str = "HEAD") -> str | None:
    files = repository.files(revision)

    def read(path: str) -> str:
        return (repository.read(revision, path) or b"").decode("utf-8-sig", "replace")

    python = _python_command([path for path in files if PYTHON_TEST.search(path)], read)
    is_python_project = any(name in files for name in ("pyproject.toml", "setup.py", "setup.cfg"))
    candidates = (
        python if is_python_project else None,
        *(command for manifest, command in BY_MANIFEST.items() if manifest in files),
        "npm test" if _has_test_script(read("package.json")) else None,
        python,
        "make test" if re.search(r"^test\s*:(?!=)", read("Makefile"), re.MULTILINE) else None,
    )
    return next(filter(None, candidates), None)


def with_a_check(settings: Settings, repository: Repository, say: Callable[[str], None]) -> Settings:
    """Without one, nothing would stop a job from breaking the tests that are there."""
    if settings.checks or settings.kind == "research":
        return settings
    revision = repository.commit_uncommitted() if settings.include_uncommitted else "HEAD"
    if command := find_test_command(repository, revision):
        say(f"No --check was given, so the check is this repository's test command: {command}")
        return settings.model_copy(update={"checks": (command,)})
    say("No --check was given, and no test command was found.")
    return settings


def _python_command(tests: list[str], read: Callable[[str], str]) -> str | None:
    if not tests:
        return None
    if read("manage.py") and "pytest" not in "".join(map(read, PYTEST_SETTINGS)):
        return "python3 manage.py test"
    return "python3 -m pytest -q"


def _has_test_script(manifest: str) -> bool:
    try:
        return "no test specified" not in json.loads(manifest)["scripts"]["test"]
    except (ValueError, KeyError, TypeError, RecursionError):
        return False
