"""Docker, local and cluster sandboxes behind one protocol."""

from collections.abc import Callable

from ..git import Repository, history
from ..git.process import one_line
from ..protocol import Backend, SandboxError
from ..refusal import Refusal
from ..service import ServiceFailed
from . import cluster, containers, local
from .cluster import cache
from .docker_api import reach
from .environment import Environment
from .host import Host, store_id
from .pool import Pool, SetupFailed
from .sandbox import LiveBackend

__all__ = ["Environment", "check_at_a_glance", "drop_setup_cache", "prepare", "sweep"]

_LINES_OF_A_FAILURE = 40


def check_at_a_glance(environment: Environment) -> None:
    """The refusals of `prepare` that need no pull and no set-up."""
    environment.check()
    if environment.kind == "docker":
        reach().close()
    elif environment.kind == "dask":
        cluster.check(environment)


def prepare(
    environment: Environment,
    repository: Repository,
    base_commit: str,
    run_id: str,
    say: Callable[[str], None],
) -> Backend:
    """A backend that has been seen to work, with its set-up done. `say` hears of slow steps."""

    def serve(host: Host) -> Backend:
        pool = Pool(host, environment, repository, base_commit, say)
        try:
            pool.start()
        except BaseException as error:
            pool.close()
            if isinstance(error, SetupFailed):
                for line in [line for line in error.output.splitlines() if line.strip()][
                    -_LINES_OF_A_FAILURE:
                ]:
                    say(one_line(line))
            if isinstance(error, SandboxError):
                raise Refusal(_explain(error, environment)) from error
            raise
        return LiveBackend(pool, host.description)

    environment.check()
    if environment.kind == "local":
        return serve(local.LocalHost(environment, repository, run_id))
    if environment.kind == "dask":
        address = cluster.check(environment)
        from .cluster.backend import ClusterBackend  # Dask is an optional extra.

        return ClusterBackend(address, environment, repository, run_id, say, serve)
    return serve(containers.DockerHost(environment, store_id(repository), run_id, say))


def sweep(is_live: Callable[[str], bool], repository: Repository) -> None:
    """Remove what this repository's dead runs left behind."""
    local.sweep(is_live, store_id(repository))
    containers.sweep(is_live, store_id(repository))


def drop_setup_cache(repository: Repository) -> None:
    history.drop_cache(repository.store)
    local.drop_layers(repository)
    cache.drop_layers(repository)
    containers.drop_layers(store_id(repository))


def _explain(error: SandboxError, environment: Environment) -> str:
    if isinstance(error, SetupFailed):
        cure = "correct the repository's manifests, or the set-up with --setup"
        if withheld := environment.withheld_from_the_setup():
            cure = (
                f"it ran without {', '.join(withheld)}, since the branch's code could read what it leaves; "
                "give an --image that needs no set-up, or pass --trust-branch if you have read the branch"
            )
        return (
            f"The set-up `{one_line(environment.setup or '')[:200]}` {error} in "
            f"{environment.image or 'the local sandbox'}: {one_line(error.output[-400:]) or 'no output'}; "
            f"{cure}."
        )
    if isinstance(error, ServiceFailed):
        return str(error)
    if isinstance(error, cluster.NoWorker):
        return f"The cluster at {environment.cluster} has no worker left; start one."
    if environment.kind == "local":
        return f"The local sandbox did not start ({error}); it needs bash, git and coreutils on PATH."
    return f"{environment.image} did not start ({error}); use an image with bash, git and coreutils."
