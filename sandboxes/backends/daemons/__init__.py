"""Services that a set-up leaves running. A layer holds only files, so each sandbox starts them again."""

import time
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path

from ...git.process import decode, one_line
from ...protocol import SandboxError
from ..host import CAPABILITIES_TO_SWITCH_USER
from ..output import redact
from ..sockets import listening
from ..supervisor import Lost, Supervisor
from .starters import Daemon, Process, addresses_of, by_step, read_processes, read_step

__all__ = ["STEPS", "Daemon", "Daemons"]

STEPS = "scratch/steps"
"""It is in memory and so in no layer, since a step's variables may hold secrets."""
SECONDS_TO_START = 120
_SECONDS_TO_SETTLE, _SECONDS_TO_STOP, _SECONDS_BETWEEN_LOOKS = 3, 30, 0.05
_FIRST_NUMBER = 9_000_000
"""Above those of commands, so that a service is nobody's background job."""


class Daemons:
    def __init__(
        self,
        supervisor: Supervisor,
        variables: Mapping[str, str],
        passed: Mapping[str, str],
        known: Iterable[Daemon],
    ) -> None:
        self.known = list(known)
        self._supervisor = supervisor
        self._variables, self._passed = variables, passed
        self._started: set[Daemon] = set()
        self._troubles: list[str] = []
        self._launches = 0

    @property
    def switch_user(self) -> bool:
        return any(daemon.switches_user for daemon in self.known)

    def prelude(self) -> str:
        """The path of a script that lets `learn` see the steps of the shell which sources it."""
        self._supervisor.ask("write", f"{STEPS}/note.sh", _script("steps.sh"))
        return f"{self._supervisor.instance.root}/{STEPS}/note.sh"

    def learn(self, variables: Mapping[str, str]) -> bool:
        """Stop what a set-up with these variables left running, and find how to start it. False if none."""
        self._load()
        if not self._processes():
            return False
        self.known = list(filter(None, [self._try(daemon, variables) for daemon in self._stop_leftovers()]))
        self._stop_all()
        if self.switch_user and self._supervisor.attempt("has", "setpriv")[0]:
            raise SandboxError("a service that switches user needs setpriv, from util-linux, in the image")
        return True

    def start_and_drop_capabilities(self) -> None:
        """Starts those that switch user. The supervisor is new afterwards, and has no shell prepared."""
        self._start_all([daemon for daemon in self.known if daemon.switches_user])
        self._supervisor.tell("demote", ",".join(f"-{name.lower()}" for name in CAPABILITIES_TO_SWITCH_USER))
        self._supervisor.boot()
        self._load()
        if int(self._supervisor.ask("capabilities"), 16):
            raise Lost("the sandbox could not give up its capabilities")

    def start(self) -> list[str]:
        """Starts those that have not been. Returns what the agent should be told."""
        self._start_all([daemon for daemon in self.known if daemon not in self._started])
        troubles, self._troubles = self._troubles, []
        return troubles

    def _try(self, daemon: Daemon, variables: Mapping[str, str]) -> Daemon | None:
        """A build tool's helper is told from a service in that it does not come back at its address."""
        before, wanted = self._addresses(), set(daemon.addresses)
        self._start(daemon, variables, lambda now: not wanted or bool(now - before))
        _wait(lambda: wanted <= self._addresses(), _SECONDS_TO_SETTLE)
        again = tuple(sorted(wanted & self._addresses()))
        return daemon.model_copy(update={"addresses": again}) if again or not wanted else None

    def _start_all(self, daemons: list[Daemon]) -> None:
        for daemon in daemons:
            self._load()
            self._started.add(daemon)
            if not self._start(daemon, self._passed, set(daemon.addresses).issubset):
                said = decode(redact(self._supervisor.attempt("log", self._log)[1], self._variables))
                self._troubles.append(
                    f"The set-up's service `{one_line(daemon.command)}` did not come up at "
                    f"{', '.join(daemon.addresses)}: {one_line(said[-400:]) or 'no output'}"
                )

    def _start(
        self, daemon: Daemon, variables: Mapping[str, str], is_ready: Callable[[set[str]], bool]
    ) -> bool:
        self._launches += 1
        number, pairs = (
            _FIRST_NUMBER + self._launches,
            (f"{name}={value}" for name, value in variables.items()),
        )
        # With `exit`, the shell stays to wear the number for as long as the command runs.
        self._supervisor.ask("serve", str(number), self._log, f"{daemon.scene}{daemon.command}\nexit", *pairs)

        def is_gone() -> bool:
            worn = (number, None) if daemon.switches_user else (number,)
            return not any(process.step in worn for process in self._processes())

        _wait(lambda: is_ready(self._addresses()) or is_gone(), SECONDS_TO_START)
        # A server binds its address a moment before it serves.
        time.sleep(_SECONDS_BETWEEN_LOOKS)
        return is_ready(self._addresses())

    def _stop_leftovers(self) -> list[Daemon]:
        order = decode(self._supervisor.ask("read", f"{STEPS}/order"))
        # One that was started last, with `&`, may not listen yet.
        _wait(
            lambda: all(addresses_of(by_step(self._processes(), order), self._sockets()).values()),
            _SECONDS_TO_SETTLE,
        )
        steps = by_step(self._processes(), order)
        addresses = addresses_of(steps, self._sockets())
        self._stop_all()
        return [self._daemon(step, left, addresses[step]) for step, left in steps.items()]

    def _daemon(self, step: int, left: list[Process], addresses: set[str]) -> Daemon:
        noted = self._supervisor.ask("read", f"{STEPS}/{step}")
        command, scene = read_step(decode(redact(noted, self._variables)), self._variables)
        return Daemon(
            command=command,
            scene=scene,
            addresses=tuple(sorted(addresses)),
            switches_user=not all(process.is_own for process in left),
        )

    def _stop_all(self) -> None:
        """A parent is asked before its children, so that a database can write out its data."""
        asked: set[str] = set()

        def ask_the_parents() -> bool:
            parents = {process.id: process.parent for process in self._processes()}
            unasked = {pid for pid in parents if parents[pid] not in parents} - asked
            self._supervisor.ask("signal", "TERM", *unasked)
            asked.update(unasked)
            return not parents

        if not _wait(ask_the_parents, _SECONDS_TO_STOP):
            self._supervisor.ask("signal", "KILL", *(process.id for process in self._processes()))

    @property
    def _log(self) -> str:
        return f"state/service-{self._launches}.log"

    def _load(self) -> None:
        self._supervisor.post("load", _script("daemons.sh"))

    def _processes(self) -> list[Process]:
        return read_processes(decode(self._supervisor.ask("processes")))

    def _sockets(self) -> dict[str, str]:
        return listening(decode(self._supervisor.ask("sockets")))

    def _addresses(self) -> set[str]:
        return set(self._sockets().values())


def _wait(holds: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not holds():
        if time.monotonic() > deadline:
            return False
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    return True


@cache
def _script(name: str) -> str:
    return Path(__file__).with_name(name).read_text()
