"""The program and its commands. Each imports what it needs as it runs, so `--help` loads little."""

from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import typer

from . import audit, hooks, lab, tracing
from .common import HERE, Json, Repo, Run
from .flags import FLAGS, OF_ANSWER, OF_CHECK, OF_PLAN, OF_RESUME, given, takes_flags
from .help import Command, Group

START, WORK, MANAGE = "Get started", "Work", "Follow and tidy"
REPEATS = "A flag whose value ends in ... can be given more than once."

app = typer.Typer(
    cls=Group,
    help="Run a tree of coding agents on a git repository. Every report is checked against what really "
    "happened, and arrives tagged verified or unverified.",
    epilog="`countersign COMMAND --help` says more, and `countersign --version` names the release. "
    "Exit status: 0 verified, 1 unverified, 2 refused before any model was paid.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)

Trust = Annotated[
    bool, typer.Option("--trust-settings", help="Let countersign.toml choose hosts, keys and more.")
]
Task = Annotated[
    str | None, typer.Argument(metavar="TASK", help="What to do, in your words, or a GitHub issue's URL.")
]
TaskFile = Annotated[
    Path | None, typer.Option("--task-file", metavar="FILE", help="Read the task from a file, or from -.")
]


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"countersign {version('countersign-agents')}")
        raise typer.Exit


@app.callback()
def program(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, is_eager=True)] = False,
) -> None:
    """Takes the flags that come before a command."""


@app.command(rich_help_panel=START)
def demo(
    sandbox: Annotated[
        str | None, typer.Option(metavar="NAME", help="docker or local. Default: docker if it works.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Watch a lie get caught. Needs no API key."""
    from .demo.command import demo

    demo(sandbox, as_json=as_json)


@app.command(rich_help_panel=START)
def init(
    repo: Repo = HERE,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if there is one.")] = False,
    as_json: Json = False,
) -> None:
    """Write countersign.toml from what the repository shows."""
    from . import initializing

    initializing.init(repo, force=force, as_json=as_json)


@app.command(rich_help_panel=START, epilog=REPEATS)
@takes_flags(FLAGS)
def doctor(repo: Repo = HERE, as_json: Json = False, trust: Trust = False, **flags: Any) -> None:
    """Test Docker, the image, the checks and the models.

    It takes the flags of `run`, and makes one tiny call to each model."""
    from . import doctor

    doctor.doctor(repo, given(flags), as_json=as_json, trust=trust)


@app.command(rich_help_panel=WORK, epilog=REPEATS)
@takes_flags(FLAGS)
def run(
    task: Task = None,
    task_file: TaskFile = None,
    plan: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take the task and its contract from a plan.")
    ] = None,
    jobs: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Do a list of tasks instead, each on its branch.")
    ] = None,
    checked: Annotated[
        str | None, typer.Option("--from", metavar="BRANCH", help="Mend a branch that failed its `check`.")
    ] = None,
    review: Annotated[
        bool,
        typer.Option("--review-contract", "--review-exam", help="Read, strike and add requirements first."),
    ] = False,
    repo: Repo = HERE,
    as_json: Json = False,
    trust: Trust = False,
    **flags: Any,
) -> None:
    """Do a task, and leave the work on a branch with a tag.

    \b
    countersign run "Fix the rounding bug" --check "pytest -q" \\
        --model anthropic/claude-sonnet-5-5 --auditor openai/gpt-5.6"""
    from . import starting

    starting.run(
        task, task_file, plan, jobs, checked, repo, given(flags), as_json=as_json, trust=trust, review=review
    )


@app.command(rich_help_panel=WORK, epilog=REPEATS)
@takes_flags(OF_CHECK)
def check(
    head: Annotated[
        str, typer.Argument(metavar="HEAD", help="A branch, a commit, a range or a pull request's URL.")
    ] = "HEAD",
    base: Annotated[
        str | None, typer.Option(metavar="REF", help="What it is to be merged into. Default: origin/HEAD.")
    ] = None,
    task: Annotated[
        str | None, typer.Option(metavar="TEXT", help="What it was meant to do. Default: the linked issue.")
    ] = None,
    task_file: TaskFile = None,
    says: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Its claims. Default: its description or messages.")
    ] = None,
    experiments: Annotated[
        bool, typer.Option("--experiments", help="Run the check on mutants, as leads for the auditor.")
    ] = False,
    repo: Repo = HERE,
    as_json: Json = False,
    trust: Trust = False,
    **flags: Any,
) -> None:
    """Judge someone else's branch or pull request, and tag it.

    \b
    countersign check https://github.com/you/project/pull/7 --auditor openai/gpt-5.6
    countersign check their-branch --base main --task "Fix the rounding bug" --auditor openai/gpt-5.6"""
    from . import checking

    chosen = ({"no_experiments": False} if experiments else {}) | given(flags)
    checking.check(head, base, task, task_file, says, repo, chosen, as_json=as_json, trust=trust)


@app.command(rich_help_panel=WORK, epilog=REPEATS)
@takes_flags(OF_PLAN)
def plan(
    task: Task = None,
    task_file: TaskFile = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Default: under .git/countersign/.")
    ] = None,
    repo: Repo = HERE,
    as_json: Json = False,
    trust: Trust = False,
    **flags: Any,
) -> None:
    """Write a task's contract into a file that you can edit.

    No work is done. `countersign run --plan FILE` starts from the file."""
    from . import planning

    planning.plan(task, task_file, output, repo, given(flags), as_json=as_json, trust=trust)


@app.command(rich_help_panel=WORK, epilog=REPEATS)
@takes_flags(OF_RESUME)
def resume(
    run: Run = None,
    review: Annotated[
        bool, typer.Option("--review-contract", help="Strike and add requirements, and judge the work again.")
    ] = False,
    repo: Repo = HERE,
    as_json: Json = False,
    **flags: Any,
) -> None:
    """Take a run up again where it stopped.

    It keeps its settings, but for those given here. --may-edit and --known-failing add to them."""
    from . import driving

    driving.resume(run, repo, given(flags), as_json=as_json, review=review)


@app.command(rich_help_panel=WORK, epilog=REPEATS)
@takes_flags(OF_ANSWER)
def answer(
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[RUN] TEXT", help="The run (default: the latest), and your answer."),
    ] = None,
    strike: Annotated[
        list[str] | None, typer.Option(metavar="ID...", help="Strike this requirement, such as q3.")
    ] = None,
    add: Annotated[list[str] | None, typer.Option(metavar="TEXT...", help="Add this requirement.")] = None,
    agent: Annotated[
        str | None, typer.Option(metavar="ID", help="Who gets it. Default: all who wait.")
    ] = None,
    repo: Repo = HERE,
    as_json: Json = False,
    **flags: Any,
) -> None:
    """Steer a run, answer a stall, or follow a run up.

    A run that is going takes the answer, and its root reads it at its next step. One that has stopped goes
    on here, with its settings but for those given. --check, --may-edit and --known-failing add to them."""
    from . import driving

    driving.answer(words or [], strike or [], add or [], agent, repo, given(flags), as_json=as_json)


tracing.register(app)


@app.command(rich_help_panel=MANAGE)
def ls(repo: Repo = HERE, as_json: Json = False) -> None:
    """List the repository's runs."""
    from . import viewing

    viewing.ls(repo, as_json=as_json)


@app.command(rich_help_panel=MANAGE)
def show(run: Run = None, repo: Repo = HERE, as_json: Json = False) -> None:
    """Show a run's tree and verdict, with nothing left out."""
    from . import viewing

    viewing.show(run, repo, as_json=as_json)


@app.command(rich_help_panel=MANAGE)
def watch(run: Run = None, repo: Repo = HERE, as_json: Json = False) -> None:
    """Follow a run from another terminal."""
    from . import viewing

    viewing.watch(run, repo, as_json=as_json)


@app.command(rich_help_panel=MANAGE)
def stop(run: Run = None, repo: Repo = HERE, as_json: Json = False) -> None:
    """Stop a run, so that it can be resumed."""
    from . import viewing

    viewing.stop(run, repo, as_json=as_json)


@app.command(rich_help_panel=MANAGE, epilog=REPEATS)
def lessons(
    keep: Annotated[list[str] | None, typer.Option(metavar="ID...", help="Let a held lesson stand.")] = None,
    drop: Annotated[list[str] | None, typer.Option(metavar="ID...", help="Keep one out of briefs.")] = None,
    repo: Repo = HERE,
    as_json: Json = False,
) -> None:
    """List what agents have learned about the repository."""
    from . import lessons

    lessons.lessons(repo, keep or [], drop or [], as_json=as_json)


@app.command(rich_help_panel=MANAGE, epilog=REPEATS)
def clean(
    runs: Annotated[
        list[str] | None, typer.Option("--run", metavar="RUN...", help="Delete this run's ledger and refs.")
    ] = None,
    older_than: Annotated[
        str | None, typer.Option(metavar="TIME", help="The same for all runs idle this long, like 30d.")
    ] = None,
    setup_cache: Annotated[bool, typer.Option("--setup-cache", help="Delete cached set-ups.")] = False,
    yes: Annotated[
        bool, typer.Option("--yes", help="Do not ask, even if no other ref has the work.")
    ] = False,
    repo: Repo = HERE,
    as_json: Json = False,
) -> None:
    """Remove leftover containers and, if asked, old runs.

    It never touches a branch, or a run that is going."""
    from . import cleaning

    cleaning.clean(repo, runs or [], older_than, setup_cache=setup_cache, yes=yes, as_json=as_json)


audit.register(app)
hooks.register(app)
lab.register(app)

for _command in app.registered_commands:
    _command.cls = Command
