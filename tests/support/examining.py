"""The exam on its own, with real commands. For speed, one sandbox stands in for all the fresh ones."""

from contextlib import closing, contextmanager
from types import SimpleNamespace

import pytest

from countersign.agents.briefs import Brief, Check, Report
from countersign.orchestrator.config.settings import Settings
from countersign.orchestrator.engine.evidence.unrecorded import UnrecordedRunner
from countersign.sandboxes.backends import Environment, prepare
from countersign.sandboxes.git import Repository
from countersign.verifiers.case import Case
from countersign.verifiers.exam.examine import examine
from countersign.verifiers.exam.files.declared import with_defaults
from support import images
from support.repos import git, make_repo, write_files


@contextmanager
def examining(folder, image=None):
    """Gives a function from a base's files, an agent's edits and a check to the exam's outcome.

    With no image it runs under bubblewrap, which is quicker.
    """
    if not (image or images.has_bubblewrap()):
        pytest.skip("needs bubblewrap")
    environment = Environment(kind="docker", image=image()) if image else Environment(kind="local")
    repository = Repository.open(make_repo(folder, {"README.md": ""}))
    head = repository.head()

    def tree_with(files):
        git(folder, "rm", "-rfq", ".")
        write_files(folder, {path: text for path, text in files.items() if text is not None})
        for path in (path for path, text in files.items() if (text or "").startswith("#!")):
            (folder / path).chmod(0o755)
        git(folder, "add", "--all", "--force")
        return git(folder, "write-tree")

    def open_(tree):
        sandbox.checkout(repository.commit(tree, [head], "Next"))
        return SimpleNamespace(run=sandbox.run, close=lambda: sandbox.run("git clean -fdxq", 10))

    def held(files, edits, check, exam=(), then=lambda exam, runner: exam, **terms):
        brief = Brief(task="Do it.", checks=(Check(command=check),), exam=with_defaults(exam), **terms)
        base, tree = tree_with(files), tree_with(files | edits)
        runner = UnrecordedRunner(repository, SimpleNamespace(open=open_), Settings.model_construct(), "a1")
        return then(examine(Case("a1", brief, Report(summary="Done."), base, tree), runner), runner)

    backend = prepare(environment, repository, head, "", print)
    with closing(backend), closing(backend.open(head)) as sandbox:
        yield held
