"""Find what must not reach the branch among an agent's files: a secret, or a file that needs a filter."""

import re

from ....agents.quoting import one_line, some
from ....sandboxes.git import Repository
from ....sandboxes.git.objects import FILE, PROGRAM
from ...ledger.known_secrets import finder
from ...ledger.masking import masker
from ..run import Run

ENCRYPTS = re.compile("crypt|sops|strongbox")
"""Of a filter's name. Others, such as nbstripout, only tidy a file, which is sound without them."""


def leak_in(run: Run, base: str, tree: str) -> str | None:
    """In words that the agent can act on. Someone else's commits have met their own git's filters."""
    work = run.state.started.submitted
    unfiltered = _unfiltered(run.repository, base, tree, work.tree if work else base)
    return " ".join(filter(None, (_secrets_in(run, base, tree), *unfiltered))) or None


def _unfiltered(repository: Repository, base: str, tree: str, filtered: str) -> list[str]:
    """No filter runs in a sandbox or on the host, so what an agent writes is stored as it is."""
    files = repository.files(tree)
    stored = {entry.oid for known in {base, filtered} for entry in repository.files(known).values()}
    changed = (change.path for change in repository.changes(base, tree) if change.kind != "deleted")
    paths = [
        path for path in changed if files[path].mode in (FILE, PROGRAM) and files[path].oid not in stored
    ]
    if not paths:
        return []
    # Taking a pattern out of .gitattributes ends the use of LFS, but makes no secret public.
    before, now = repository.filters(base, paths), repository.filters(tree, paths)
    secret = [
        path
        for path in paths
        if ENCRYPTS.search(f"{before[path]} {now[path]}") and repository.read(tree, path)
    ]
    large = [path for path in paths if now[path] == "lfs" and repository.read(tree, path)]
    return [
        f"This repository keeps {some(found, 20)} {how}, which cannot be done from here. Undo what you wrote "
        "there, and say in your report what the user has to add."
        for found, how in ((secret, "encrypted"), (large, "in Git LFS"))
        if found
    ]


def _secrets_in(run: Run, base: str, tree: str) -> str | None:
    guarded = [secret for secret in run.state.secrets if secret.variable]
    if not guarded:
        return None
    find, mask = finder(guarded), masker(run.state)
    places: list[str] = []
    for change in run.repository.changes(base, tree):
        if change.kind != "deleted":
            text = (run.repository.read(tree, change.path) or b"").decode(errors="surrogateescape")
            firsts = {secret.variable: start for secret, (start, _) in [*find(text)][::-1]}
            lines = {variable: text.count("\n", 0, start) + 1 for variable, start in firsts.items()}
            path = one_line(mask(change.path), 80)
            places += [f"{variable} in {path}:{line}" for variable, line in lines.items()]
            places += [f"{secret.variable} in the name of {path}" for secret, _ in find(change.path)]
    if not places:
        return None
    return (
        f"Your files hold the value of a secret variable: {some([*dict.fromkeys(places)], 20)}. "
        "Take it out, and have the code read the variable when it runs."
    )
