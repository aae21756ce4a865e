"""Which set-up a tree needs, and the name that it is cached under."""

from collections.abc import Mapping
from functools import lru_cache

from ..dependencies import Update, update_for
from ..dependencies.manifests import manifests
from ..git import Repository
from ..git.history import History
from ..languages import recipe_for
from ..receipts import SetupChanges
from .environment import Environment
from .host import digest, store_id

_OFFLINE = "export PIP_RETRIES=0 UV_OFFLINE=1 CARGO_NET_OFFLINE=true npm_config_offline=true"


class Layers:
    def __init__(
        self, repository: Repository, history: History, environment: Environment, identity: str
    ) -> None:
        self._environment = environment
        self._refusal = _why_it_is_not_repeated(environment)
        self._repository = repository
        self._base = history.base
        self._setup = setup = environment.setup
        self._update_for = lru_cache(maxsize=256)(self._find_update)
        self._contents: dict[str, Mapping[str, bytes]] = {}
        self.of_the_base = None
        if setup:
            # An install may record the version that the tags give.
            inputs = manifests(repository.files(history.base), setup), history.tags
            self.of_the_base = digest("layer 3", store_id(repository), identity, *inputs)

    def of(self, tree: str) -> str | None:
        return self._update_for(tree)[0]

    def changes(self, tree: str) -> SetupChanges:
        layer, update = self._update_for(tree)
        if update.contents and self._refusal:
            return SetupChanges(
                held_back=tuple(sorted({*update.contents, *update.held_back})), refusal=self._refusal
            )
        return SetupChanges(
            added=update.added,
            held_back=update.held_back,
            to_try=update.to_try,
            trial=self._trial(layer) if layer and update.to_try else "",
            locks=update.locks,
            deleted=update.deleted,
        )

    def revision_to_set_up(self, layer: str) -> str:
        """The base, with nothing of an agent's but its lists of dependencies."""
        return (
            self._repository.edit(self._base, self._contents[layer])
            if layer in self._contents
            else self._base
        )

    def command(self, layer: str) -> str:
        """A standard set-up is found anew: an agent may have added a list that the base's does not name."""
        if layer in self._contents:
            old = recipe_for(self._repository, self._base)
            new = recipe_for(self._repository, self.revision_to_set_up(layer))
            if old.setup == self._setup and old.image == new.image and new.setup:
                return new.setup
        return self._setup or ""

    def _trial(self, layer: str) -> str:
        """With `--network` it has what the agent's own commands have, and otherwise no variable either."""
        if self._environment.network:
            return self.command(layer)
        unset = [f"unset {name}" for name in self._environment.env]
        return "; ".join([_OFFLINE, *unset, self.command(layer)])

    def _find_update(self, tree: str) -> tuple[str | None, Update]:
        # A probe is tried on the empty tree to see whether it can fail, which asks for no other set-up.
        if not self._setup or tree == self._repository.empty_tree:
            return self.of_the_base, Update({}, (), ())
        update = update_for(self._repository, self._base, tree, self._setup)
        if not update.contents or self._refusal:
            return self.of_the_base, update
        self._contents[layer := digest(self.of_the_base, sorted(update.contents.items()))] = update.contents
        return layer, update


def _why_it_is_not_repeated(environment: Environment) -> str:
    """Empty if the set-up may be run again with other dependencies."""
    if addresses := environment.registry_variables():
        return (
            "The changed dependencies were not installed: a repeated set-up has no --env variable, and "
            f"without {', '.join(addresses)} it might fetch private names from a public registry. "
            "Commit the dependencies yourself, and run again."
        )
    if environment.untrusted:
        return (
            "The changed dependencies were not installed: a package that the branch chose would run its own "
            "code with the network. Read them, and pass --trust-branch."
        )
    return ""
