"""What a run's sandboxes are made of."""

import os
import re
from typing import Literal

from ..record import Record
from ..refusal import Refusal
from ..secrets.variables import is_secret
from ..service import Service

_ADDRESS = re.compile(r"(https?|file|ssh|git|s3|gs)://", re.IGNORECASE)
_INSTALLER_SETTING = re.compile(
    r"(PIP|PIPENV|UV|POETRY|PDM|NPM_CONFIG|YARN|BUN_CONFIG|CARGO_REGISTR\w+|BUNDLE|COMPOSER|MAVEN|ORG_GRADLE)_"
    r"|GO(PROXY|PRIVATE|NOPROXY|ENV)$",
    re.IGNORECASE,
)


class Environment(Record):
    kind: Literal["docker", "local", "dask"]
    cluster: str | None = None
    image: str | None = None
    setup: str | None = None
    services: tuple[Service, ...] = ()
    network: bool = False
    env: tuple[str, ...] = ()
    """Names of host variables to pass in. Their values are kept out of every record."""
    memory_mb: int = 4096
    only_our_commands: bool = False
    """Nothing runs but Countersign's own scripts, as in the demo, so `local` can do without isolation."""
    untrusted: bool = False
    """The work holds a stranger's code. It gets no variable, and only the base's set-up gets the network."""

    def check(self) -> None:
        self.host_variables()
        if self.untrusted and self.network:
            raise Refusal(
                "--network would let the branch's code reach the network; "
                "leave it out, or pass --trust-branch if you have read the branch."
            )
        if lacking := self._registries_withheld():
            raise Refusal(
                f"The set-up may not have {', '.join(lacking)}, since the branch's code could read what it "
                "leaves, and without that it might fetch private names from a public registry; give an "
                "--image that needs no set-up, or pass --trust-branch if you have read the branch."
            )
        if self.services and self.kind == "local":
            raise Refusal(
                "Services are containers, which --sandbox local cannot start; "
                "use --sandbox docker, or start them in --setup."
            )

    def setup_variables(self) -> dict[str, str]:
        """A stranger's code can read all that a set-up leaves, so that gets only where packages come from."""
        variables = self.host_variables()
        if not self.untrusted:
            return variables
        return {
            name: variables[name]
            for name in self.registry_variables()
            if not is_secret(name, variables[name])
        }

    def withheld_from_the_setup(self) -> list[str]:
        return sorted(set(self.env) - self.setup_variables().keys())

    def _registries_withheld(self) -> list[str]:
        """Any other address, such as a webhook's, is no reason to refuse."""
        return [
            name
            for name in self.withheld_from_the_setup()
            if self.setup and name in self.registry_variables()
            if _INSTALLER_SETTING.match(name) or name in self.setup
        ]

    def registry_variables(self) -> list[str]:
        """The names of those that may say where packages come from."""
        variables = self.host_variables().items()
        return [name for name, value in variables if _INSTALLER_SETTING.match(name) or _ADDRESS.search(value)]

    def host_variables(self) -> dict[str, str]:
        for name in self.env:
            if not (name.isascii() and name.isidentifier()):
                shown = name.partition("=")[0]
                raise Refusal(
                    f"--env takes a variable's name alone; export {shown!r}, then pass only its name."
                )
            if name not in os.environ:
                raise Refusal(f"The variable {name} is not set, and --env names it; export it.")
        return {name: os.environ[name] for name in self.env}
