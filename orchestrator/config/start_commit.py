"""The commit that a run starts from, and what of the checkout stays out of it."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ...agents.quoting import some
from ...sandboxes.git import Repository
from ...sandboxes.secrets import holds_secret, secret_places
from .settings import Settings

SECRET_FILES = """
    .env .env[._~-]* *.env .envrc .flaskenv .dev.vars .secrets
    secrets.json secrets.toml secrets.yml secrets.yaml
    credentials credentials.json .git-credentials .netrc _netrc .pgpass .pypirc .htpasswd
    *.key *.p12 *.pfx *.jks *.keystore *.kdbx *.tfstate *.tfstate.backup *.tfvars
""".split()
"""Whatever they hold. Any other file is judged by its content."""
SETTINGS_FILES = (".yml", ".yaml", ".json", ".toml", ".ini", ".cfg", ".conf", ".properties", ".xml", "rc")
TEMPLATES = frozenset({"example", "sample", "template", "dist", "defaults"})
VERSION = re.compile(r"[~^<>=]*\d+\.\d+\.\d+")
"""As a manifest or a lock file gives for `@inquirer/password`."""
PLAN = re.compile(r"(?<![\w`])countersign_plan\W{0,3}=")
"""The line that every plan has, and so an editor's backup of one."""
BYTES_SEARCHED = 10_000_000


class Start(NamedTuple):
    commit: str
    notes: tuple[str, ...] = ()


def start_of(settings: Settings, repository: Repository) -> Start:
    head = repository.head()
    if not (settings.include_uncommitted and repository.has_uncommitted()):
        return Start(head)
    filters = repository.uncommitted_files()
    filtered = [path for path, name in filters.items() if name]
    secret = [path for path, name in filters.items() if not name and _is_secret(path, repository, head)]
    plans = [path for path in filters if _holds_a_plan(path, repository, head)]
    commit = repository.commit_uncommitted(leave_out={*secret, *filtered, *plans})
    takes_nothing = repository.tree_of(commit) == repository.tree_of(head)
    return Start(head if takes_nothing else commit, tuple(_notes(secret, filtered, plans)))


def as_it_stands(repository: Repository) -> str:
    """The checkout as a commit. It is another agent's work, so no source is left out for what it holds."""
    if not repository.has_uncommitted():
        return repository.head()
    filters = repository.uncommitted_files()
    return repository.commit_uncommitted([path for path in filters if filters[path] or _is_for_secrets(path)])


def is_a_plan(text: str) -> bool:
    return bool(PLAN.search(text))


def _holds_a_plan(path: str, repository: Repository, head: str) -> bool:
    """Without its zero bytes, UTF-16 reads well enough."""
    return is_a_plan(_new_lines(repository.root / path, repository.read(head, path) or b"").replace("\0", ""))


def _is_template(path: str) -> bool:
    name = PurePosixPath(path.lower()).name
    return not TEMPLATES.isdisjoint(name.removeprefix(".env").lstrip("_-").split("."))


def _is_for_secrets(path: str) -> bool:
    return not _is_template(path) and any(map(PurePosixPath(path.lower()).match, SECRET_FILES))


def _is_secret(path: str, repository: Repository, head: str) -> bool:
    if _is_for_secrets(path):
        return True
    text = _new_lines(repository.root / path, repository.read(head, path) or b"")
    is_settings = not _is_template(path) and path.lower().endswith(SETTINGS_FILES)
    return holds_secret(text) or (is_settings and _sets_a_password(text))


def _sets_a_password(text: str) -> bool:
    """Even a short one, which in source is likelier a test's. Plain words are labels or defaults."""
    values = (text[start:end] for start, end in secret_places(text))
    return any(not (value.isalpha() or " " in value or VERSION.fullmatch(value)) for value in values)


def _new_lines(file: Path, committed: bytes) -> str:
    """What is committed already, such as a test's made-up key, is no reason to leave an edit out."""
    if file.is_symlink() or not file.is_file():
        return ""
    with file.open("rb") as stream:
        lines, old = stream.read(BYTES_SEARCHED).splitlines(), set(committed.splitlines())
    return b"\n".join(line for line in lines if line not in old).decode(errors="replace")


def _notes(secret: list[str], filtered: list[str], plans: list[str]) -> Iterator[str]:
    if plans:
        yield f"Plans are left out, since agents must not see their checks: {some(plans, 20)}."
    if secret:
        yield (
            f"Uncommitted files that seem to hold secrets are left out: {some(secret, 20)}. "
            "Pass a value in with --env, or commit a file that holds none."
        )
    if filtered:
        yield (
            f"Uncommitted files that git stores through a filter, such as LFS or git-crypt, are left out: "
            f"{some(filtered, 20)}. Commit them to take them along."
        )
