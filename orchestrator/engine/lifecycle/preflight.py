"""Find what would doom a run, before any model is paid."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from ....agents.models import catalog
from ....agents.models.makers import makers_of
from ....agents.models.reachability import require_an_answer
from ....agents.models.records import Model
from ....agents.models.subscriptions import check_sign_ins
from ....agents.quoting import one_line, some
from ....sandboxes.backends import Environment
from ....sandboxes.git import Repository
from ....sandboxes.languages import recipe_for
from ....sandboxes.receipts import Execution
from ....sandboxes.refusal import Refusal
from ....sandboxes.syntax import invocation
from ...config.settings import Settings
from .. import model_choice

MAX_TASK = 200_000
CANNOT_START = (126, 127)
SHELL_COMPLAINT = re.compile(
    r"^\S*sh: .*(?:not found|No such file|Permission denied|syntax error|unexpected EOF).*", re.MULTILINE
)
NO_MODULE = re.compile(r"^\S+: No module named '?(\w+)", re.MULTILINE)


def check_task(task: str) -> None:
    if not task.strip():
        raise Refusal(
            'the task is empty; say what is to be done, as in: countersign run "Fix the rounding bug"'
        )
    if len(task) > MAX_TASK:
        raise Refusal(
            f"the task is over {MAX_TASK:,} characters; put the details in a file in the repository"
        )


def check_makers(settings: Settings) -> None:
    """Every model that may do work needs an auditor of another maker."""
    if settings.by and settings.auditors and not model_choice.auditors([model_choice.AUTHOR], settings):
        author = model_choice.model_named(model_choice.AUTHOR, settings)
        raise Refusal(
            _why_no_auditor(author.model_copy(update={"name": "that wrote the branch"}), settings.auditors[0])
        )
    if not settings.workers:
        return
    for worker in settings.workers:
        if not model_choice.auditors([worker.name], settings):
            raise Refusal(_why_no_auditor(worker, settings.auditors[0]))
    for auditor in () if settings.allow_same_maker else settings.auditors:
        if not any(model_choice.is_independent(auditor, [m.name], settings) for m in settings.workers):
            raise Refusal(_why_no_auditor(settings.models[0], auditor))
    _check_one_auditor_for_all(settings)
    for ladder in (settings.models, settings.child_models) if settings.on_unverified == "escalate" else ():
        names = [model.name for model in ladder]
        if not model_choice.auditors(names, settings):
            raise Refusal(
                f"escalation lets {' and '.join(names)} share one piece of work, and no auditor differs in "
                "maker from them all; add an --auditor from another maker, or pass --allow-same-maker"
            )


def _check_one_auditor_for_all(settings: Settings) -> None:
    names = list(dict.fromkeys(model_choice.of_the_attempts(settings)))
    if not model_choice.auditors(names, settings):
        raise Refusal(
            f"the attempts of {' and '.join(names)} share one contract, and no auditor differs in "
            "maker from them all; add an --auditor from another maker, or pass --allow-same-maker"
        )


def check_cluster(settings: Settings) -> None:
    if settings.sandbox == "dask" and not settings.cluster:
        raise Refusal("--sandbox dask has no scheduler; name it, as in: --cluster tcp://HOST:8786")
    if settings.cluster and settings.sandbox != "dask":
        raise Refusal(f"--cluster is only for --sandbox dask, and the sandbox is {settings.sandbox}")


def check_models(settings: Settings) -> None:
    models = dict.fromkeys((*settings.workers, *settings.auditors))
    for model in models:
        catalog.check(model, needs_price=settings.max_cost is not None)
    check_makers(settings)
    check_sign_ins(models)


def try_auditors(settings: Settings) -> None:
    """An agent's model fails at its first turn, but an auditor only once the work has been paid for."""
    for auditor in settings.auditors:
        require_an_answer(auditor)


def environment_of(settings: Settings, repository: Repository, base: str) -> Environment:
    """With no image named, the language's standard one, and the set-up that the repository seems to need."""
    check_cluster(settings)
    image, setup = settings.image, settings.setup
    if settings.sandbox != "local" and image is None:
        recipe = recipe_for(repository, base)
        image, setup = recipe.image, setup or recipe.setup
    return Environment(
        kind=settings.sandbox,
        cluster=settings.cluster,
        image=image,
        setup=setup,
        services=settings.services,
        network=settings.network,
        env=settings.env,
        memory_mb=settings.memory_mb,
        untrusted=settings.trust_branch is False,
    )


def hidden_tree_of(
    settings: Settings, repository: Repository, base: str, head: str | None = None
) -> str | None:
    """`head` is a branch that is checked, which may be checked out over the folder."""
    if settings.hidden_files is None:
        return None
    named = Path(settings.hidden_files).expanduser().absolute()
    if head and named.is_relative_to(repository.root):
        changed = {repository.root / change.path for change in repository.changes(base, head)}
        if not changed.isdisjoint((named, *named.parents)):
            raise Refusal(f"the branch has a file or link in the place of {named}; move the hidden files out")
    folder = named.resolve()
    if folder.is_relative_to(repository.root):
        inside = f"{folder.relative_to(repository.root).as_posix()}/".removeprefix("./")
        if any(path.startswith(inside) for tip in (base, head or base) for path in repository.files(tip)):
            raise Refusal(
                f"the hidden files in {folder} are in the tree, where agents read them; move them out"
            )
    if not (settings.checks or settings.final_checks or settings.hidden_checks):
        raise Refusal(f"no check would run the hidden files in {folder}; give one with --hidden-check")
    tree = repository.store_folder(folder)
    if committed := _once_committed(tree, repository, base):
        raise Refusal(
            f"the history has the hidden {some(committed, 3)}, where agents read it; "
            "start from a commit with no history, as `git checkout --orphan NAME && git commit` makes"
        )
    return tree


def _once_committed(hidden_tree: str, repository: Repository, base: str) -> list[str]:
    """A copy of what the base has anyway, such as a conftest.py, hides nothing. Nor does an empty file."""
    hidden = repository.files(hidden_tree)
    visible = {entry.oid for entry in repository.files(base).values()}
    past = repository.in_history(base, {entry.oid for entry in hidden.values()} - visible)
    return [
        path for path, entry in hidden.items() if entry.oid in past and repository.read(hidden_tree, path)
    ]


def notes_on(settings: Settings, repository: Repository, asked_for: Path) -> Iterator[str]:
    """What the user may not expect."""
    if not settings.include_uncommitted and repository.has_uncommitted():
        yield "Uncommitted changes in the checkout are left out; --include-uncommitted takes them along."
    if asked_for.resolve() != repository.root:
        yield f"Agents and checks work from the repository's root, {repository.root}."


def refuse_if_unrunnable(execution: Execution, paths: Collection[str]) -> None:
    """A check may fail on the base; that is what the job is for. It may not be unable to start."""
    if (execution.exit_code == 0 and not execution.flags) or (execution.tests and execution.tests.ran):
        return
    check = f"the check `{one_line(execution.command, 80)}` cannot run"
    complaint = SHELL_COMPLAINT.search(execution.output)
    codes = {execution.exit_code, *(step.exit_code for step in execution.steps)}
    if not codes.isdisjoint(CANNOT_START) or (complaint and execution.exit_code == 2 and len(codes) == 1):
        cause = one_line(complaint[0].partition(": ")[2] if complaint else execution.output[-160:], 160)
        raise Refusal(f"{check} ({cause}); correct it, or install what it needs with --setup or --image")
    for module in NO_MODULE.findall(execution.output):
        if invocation(module).kinds and not any(
            path.startswith((f"{module}/", f"{module}.py")) for path in paths
        ):
            raise Refusal(
                f"{check}: {module} is not installed; install it with --setup, or use another --image"
            )


def _why_no_auditor(worker: Model, auditor: Model) -> str:
    override = "or pass --allow-same-maker"
    for model in (worker, auditor):
        if not makers_of(model):
            return (
                f"the auditor must come from another maker, and that of {model.name} is unknown; "
                f"name it with --maker {model.name}=MAKER, {override}"
            )
    shared = " and ".join(sorted(makers_of(worker) & makers_of(auditor)))
    return (
        f"the auditor {auditor.name} and the model {worker.name} both come from {shared}; "
        f"choose an --auditor from another maker, {override}"
    )
