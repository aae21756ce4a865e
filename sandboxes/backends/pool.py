"""Start workspaces on the right set-up, some of them ahead of need, and see that all of them end."""

import threading
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress

from ..background import Value, in_background
from ..git import GitError, Repository
from ..git.history import Pack
from ..protocol import SandboxError
from .environment import Environment
from .host import HISTORY_LAYER, Host, Instance, Use, digest, store_id
from .layers import Layers
from .output import MEGABYTE
from .supervisor import Lost
from .workspace import Workspace

MOST_SPARES = 32
LARGEST_PACK_TO_SEND = 4 * MEGABYTE
"""A larger pack of history is put in a layer, and not sent to each sandbox."""


class SetupFailed(SandboxError):
    def __init__(self, exit_code: int | None, output: str) -> None:
        super().__init__("did not finish" if exit_code is None else f"exited with {exit_code}")
        self.exit_code = exit_code or 1
        self.output = output


class Pool:
    def __init__(
        self,
        host: Host,
        environment: Environment,
        repository: Repository,
        base: str,
        say: Callable[[str], None],
    ) -> None:
        self.repository = repository
        self.variables = environment.host_variables()
        without_services = digest(
            host.identity, environment.setup, environment.network, sorted(environment.env)
        )
        if environment.untrusted and environment.env:  # A layer that was set up with them may hold them.
            without_services = digest(without_services, "untrusted")
        services = [service.model_dump() for service in environment.services]
        self.identity = digest(without_services, services) if services else without_services
        if environment.untrusted:
            self.identity = digest(self.identity, "untrusted")
        self._passed = {} if environment.untrusted else self.variables
        self._setup_variables = environment.setup_variables()
        self._host = host
        self._base = base
        self._say = say
        self._history = repository.history(base)
        self._large_packs = [
            pack for pack in self._history.packs if host.shares_layers and pack.size > LARGEST_PACK_TO_SEND
        ]
        self.layers = Layers(repository, self._history, environment, without_services)
        self.base_layer = self.layers.of_the_base
        self.closed = False
        self._lock = threading.RLock()
        self._building: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        self._announced: set[str] = set()
        self._switching: set[str | None] = set()
        self._instances: set[Instance] = set()
        self._busy = 0
        self._idle = threading.Condition(self._lock)
        self._spares: deque[Future[Workspace]] = deque()
        self._expected = 0
        self._starting = threading.Semaphore(host.cores)
        """Started all at once, spares would all be ready last."""

    def start(self) -> None:
        """Prove that a workspace can be had, and keep it for the first caller."""
        self._spares.append(Future())
        self._spares[0].set_result(self._build(self.base_layer, self._base))

    def expect(self) -> None:
        with self._lock:
            self._expected = min(self._expected + 1, MOST_SPARES)
            self._top_up()

    def take(self, layer: str | None, revision: str) -> Workspace:
        """A new workspace that holds the revision. Raises SetupFailed if the layer cannot be made."""
        with self._working():
            if layer == self.base_layer:
                # A spare may have died as it waited.
                with (
                    suppress(SandboxError),
                    self._discarding_on_error((spare := self._take_spare()).instance),
                ):
                    if revision == self._base:
                        spare.require_alive()
                    else:
                        spare.checkout(revision)
                    return spare
            return self._build(layer, revision)

    def discard(self, instance: Instance) -> None:
        """Returns at once."""

        def destroy() -> None:
            instance.destroy()
            with self._lock:
                self._instances.discard(instance)

        self._in_background(destroy)

    def close(self) -> None:
        with self._lock:
            self.closed = True
            for instance in list(self._instances):
                self.discard(instance)
            self._idle.wait_for(lambda: not self._busy)

    def _take_spare(self) -> Workspace:
        with self._lock:
            spare, self._expected = self._spares.popleft(), max(self._expected - 1, 0)
            self._top_up()
        return spare.result()

    def _top_up(self) -> None:
        def build() -> Workspace:
            with self._starting:
                return self._build(self.base_layer, self._base)

        while len(self._spares) < max(self._expected, 1):
            self._spares.append(self._in_background(build))

    def _build(self, layer: str | None, revision: str) -> Workspace:
        if layer and not self._host.saves_layers:
            workspace = self._set_up(layer)
        else:
            workspace = self._boot_for_work(layer)
        with self._discarding_on_error(workspace.instance):
            workspace.checkout(revision)
        return workspace

    def _boot_for_work(self, layer: str | None) -> Workspace:
        """Only the layer knows if its services switch user, so a run's first instance may be in vain."""
        name = self._with_history(layer and self._ensure(layer, lambda: self._set_up(layer)))
        if layer not in self._switching:
            if not (workspace := self._boot(name, "work")).switches_user:
                return workspace
            self.discard(workspace.instance)
            self._switching.add(layer)
        workspace = self._boot(name, "switching")
        with self._discarding_on_error(workspace.instance):
            # No code of an agent's may have the capabilities.
            workspace.checkout(self._base)
            workspace.start_and_drop_capabilities()
        return workspace

    def _with_history(self, layer: str | None) -> str | None:
        if not self._large_packs:
            return layer
        history = digest(store_id(self.repository), [pack.name for pack in self._large_packs])
        name = f"{HISTORY_LAYER}{history}-{layer or digest(self._host.identity)}"
        return self._ensure(name, lambda: self._boot(layer, "saving"), self._large_packs)

    def _ensure(self, layer: str, make: Callable[[], Workspace], packs: Sequence[Pack] = ()) -> str:
        """Returns the name that it is saved under. One that holds commits serves no other base."""
        with self._lock:
            building = self._building[layer]
        with building:
            for_this_base = digest(layer, self._base)
            if saved := next(filter(self._host.has, (layer, for_this_base)), None):
                return saved
            workspace = make()
            try:
                workspace.save(name := for_this_base if workspace.holds_commits else layer, packs)
            finally:
                self.discard(workspace.instance)
            return name

    def _set_up(self, layer: str) -> Workspace:
        if layer not in self._announced:
            self._announced.add(layer)
            self._say(
                "Running the set-up"
                if layer == self.base_layer
                else "Dependencies changed: running the set-up"
            )
        workspace = self._boot(None, "setup")
        with self._discarding_on_error(workspace.instance):
            workspace.checkout(self.layers.revision_to_set_up(layer))
            # A package that an agent chose runs its own code as it is installed.
            variables = self._setup_variables if layer == self.base_layer else {}
            outcome = workspace.set_up(self.layers.command(layer), self._base, variables)
            self._require_open()
            if outcome.ending == "sandbox_lost":
                raise Lost("the sandbox ended during the set-up")
            if outcome.exit_code != 0:
                raise SetupFailed(outcome.exit_code, outcome.output.text(self.variables))
        if workspace.switches_user:
            self._switching.add(layer)
        return workspace

    def _boot(self, layer: str | None, use: Use) -> Workspace:
        self._require_open()
        instance = self._host.start(layer, use)
        with self._lock:
            self._instances.add(instance)
        with self._discarding_on_error(instance):
            self._require_open()
            return Workspace(instance, self.repository, self._history, self.variables, self._passed)

    def _require_open(self) -> None:
        if self.closed:
            raise SandboxError("the run's sandboxes are closed")

    @contextmanager
    def _discarding_on_error(self, instance: Instance) -> Generator[None]:
        try:
            yield
        except BaseException as error:
            self.discard(instance)
            if isinstance(error, GitError):
                raise SandboxError(str(error)) from error
            raise

    @contextmanager
    def _working(self) -> Generator[None]:
        with self._lock:
            self._require_open()
            self._busy += 1
        try:
            yield
        finally:
            self._done()

    def _in_background(self, job: Callable[[], Value]) -> Future[Value]:
        with self._lock:
            self._busy += 1
        future = in_background(job)
        future.add_done_callback(lambda _: self._done())
        return future

    def _done(self) -> None:
        with self._lock:
            self._busy -= 1
            self._idle.notify_all()
