"""The parameters and help of `countersign lab`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from .common import Json
from .help import add_group

lab = typer.Typer(
    help="Measure what a stall policy buys, and what it costs.",
    epilog="Exit status: 0 if every cell finished, 1 if any crashed or is left to do, 2 if refused.",
)


def _option(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The --out of an earlier `lab run`.")]
Sandbox = Annotated[
    str | None, _option("NAME", "docker, local or dask. Default: docker, but local if only our scripts run.")
]
Cluster = Annotated[str | None, _option("ADDRESS", "The Dask scheduler, for --sandbox dask.")]
Image = Annotated[str | None, _option("IMAGE", "It needs bash, git and python3. Default: python:3.12.")]
Parallel = Annotated[str | None, _option("N", "Cells at a time. Default: one for each core.")]
Trust = Annotated[
    bool,
    typer.Option("--trust-settings", help="Let the experiment run its policies, and choose hosts and keys."),
]


def register(app: typer.Typer) -> None:
    add_group(app, lab, "lab", "Study")


@lab.command()
def run(
    experiment: Annotated[Path, typer.Argument(metavar="EXPERIMENT", help="A TOML file.")],
    out: Annotated[Path, _option("DIR", "For the results. Give the same one again to go on.")],
    sandbox: Sandbox = None,
    cluster: Cluster = None,
    image: Image = None,
    parallel: Parallel = None,
    max_cost: Annotated[str | None, _option("USD", "For the whole grid, summed over resumes.")] = None,
    max_tokens: Annotated[str | None, _option("N", "For the whole grid, summed over resumes.")] = None,
    max_time: Annotated[str | None, _option("TIME", "From now: seconds, or like 90m or 8h.")] = None,
    trust: Trust = False,
    as_json: Json = False,
) -> None:
    """Run a grid of tasks, workers, auditors, policies, depths and seeds."""
    from . import experiments

    flags = {"sandbox": sandbox, "cluster": cluster, "image": image, "parallel": parallel}
    caps = {"max_cost": max_cost, "max_tokens": max_tokens, "max_time": max_time}
    experiments.run(experiment, out, flags | caps, trust=trust, as_json=as_json)


@lab.command()
def replay(
    folder: Folder,
    out: Annotated[Path | None, _option("DIR", "For the results. Default: DIR/replay.")] = None,
    sandbox: Sandbox = None,
    cluster: Cluster = None,
    image: Image = None,
    parallel: Parallel = None,
    trust: Trust = False,
    as_json: Json = False,
) -> None:
    """Play the recorded replies through today's boundary. Needs no model."""
    from . import experiments

    flags = {"sandbox": sandbox, "cluster": cluster, "image": image, "parallel": parallel}
    experiments.replay(folder, out, flags, trust=trust, as_json=as_json)


@lab.command()
def retally(
    folder: Folder,
    out: Annotated[Path | None, _option("DIR", "For the results. Default: DIR/retally.")] = None,
    sandbox: Sandbox = None,
    cluster: Cluster = None,
    image: Image = None,
    parallel: Parallel = None,
    as_json: Json = False,
) -> None:
    """Grade the stored trees again, with today's hidden suites."""
    from . import experiments

    flags = {"sandbox": sandbox, "cluster": cluster, "image": image, "parallel": parallel}
    experiments.retally(folder, out, flags, as_json=as_json)
