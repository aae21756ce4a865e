"""Every command's name, parameters and help."""

from pathlib import Path
from typing import Annotated, Any

import typer

from .common import HERE, Json, Repo, Run
from .flags import FLAGS, OF_ANSWER, OF_RESUME, given, takes_flags

app = typer.Typer(
    help="Run a tree of coding agents on a git repository, with every report checked against receipts.",
    epilog="Exit status: 0 verified, 1 unverified, 2 refused before any model was paid.",
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Trust = Annotated[
    bool, typer.Option("--trust-settings", help="Let countersign.toml set keys, hosts and the sandbox.")
]


@app.command(rich_help_panel="Work")
@takes_flags(FLAGS)
def run(
    task: Annotated[str | None, typer.Argument(metavar="TASK", help="What to do, in your words.")] = None,
    repo: Repo = HERE,
    as_json: Json = False,
    trust: Trust = False,
    **flags: Any,
) -> None:
    """Do a task, and leave the work on a branch with a tag."""
    from . import driving

    driving.run(task, repo, given(flags), as_json=as_json, trust=trust)


@app.command(rich_help_panel="Work")
@takes_flags(OF_RESUME)
def resume(run: Run = None, repo: Repo = HERE, as_json: Json = False, **flags: Any) -> None:
    """Take a run up again where it stopped."""
    from . import driving

    driving.resume(run, repo, given(flags), as_json=as_json)
