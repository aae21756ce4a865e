"""The changes that a trial plays: a repository's own commits, and those listed in a file."""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

VERSION_BUMP = re.compile(r"bump version.*|\w+ v?\d+\.\d[\d.]*", re.IGNORECASE)


class Case(BaseModel):
    """A line of a file of cases. Its paths are relative to that file."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    id: str
    repository: Path
    base: str
    task: str
    right: bool
    commit: str | None = None
    """The first report's work is this commit's difference from the base."""
    patches: tuple[Path, ...] = ()
    """The work of successive reports, each as a difference from the base."""
    reviser: tuple[str, ...] = ()
    """A program for later reports. It runs on the host, reads the objections so far, and prints a patch."""
    corrections: int = 0
    flags: tuple[str, ...] = ()

    def prepared_patches(self) -> list[bytes]:
        real = (
            [git(self.repository, "diff-tree", "-p", "--binary", self.base, self.commit)]
            if self.commit
            else []
        )
        return real + [path.read_bytes() for path in self.patches]


def git(folder: Path, *words: str | Path) -> bytes:
    return subprocess.run(["git", "-C", folder, *words], stdout=subprocess.PIPE, check=True).stdout


def commits_of(repository: Path) -> Iterator[Case]:
    """Newest first, but for merges, empty commits, bots' commits and version bumps."""
    changes = ("--no-merges", "--min-parents=1", "--full-history", "--", ".")
    log = git(repository, "log", "-z", "--format=%H%n%P%n%an%n%s%n%B", *changes)
    for entry in filter(None, log.decode(errors="replace").split("\0")):
        commit, parent, author, subject, message = entry.split("\n", 4)
        if not (author.endswith("[bot]") or VERSION_BUMP.fullmatch(subject)):
            name = f"{repository.name}-{commit[:9]}"
            yield Case(
                id=name, repository=repository, base=parent, commit=commit, task=message.strip(), right=True
            )


def listed_in(file: Path) -> Iterator[Case]:
    folder = file.resolve().parent
    for number, line in enumerate(file.read_text().splitlines(), start=1):
        if not line.strip():
            continue
        try:
            case = Case.model_validate_json(line)
        except ValidationError as error:
            raise SystemExit(f"{file}, line {number}: {error}") from None
        if not (case.commit or case.patches):
            raise SystemExit(f"{file}, line {number}: a case needs a commit or patches")
        patches = tuple(folder / path for path in case.patches)
        yield case.model_copy(update={"repository": folder / case.repository, "patches": patches})
