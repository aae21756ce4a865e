"""Everything that a user can choose about a run. It holds the names of keys, never a key."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeInt, PositiveInt, StringConstraints

from ...agents.briefs import JobKind
from ...agents.models.records import Effort, Model
from ...sandboxes.record import Record
from ...sandboxes.service import Service
from ...verifiers.exam.files.declared import is_a_pattern

MAX_ATTEMPTS = 16


def _named(value: Any) -> Any:
    return {"name": value} if isinstance(value, str) else value


def _several(value: Any) -> Any:
    return (value,) if isinstance(value, str | Model | Service) else value


def _patterns(lines: tuple[str, ...]) -> tuple[str, ...]:
    for line in lines:
        if not is_a_pattern(line):
            raise ValueError(f"{line!r} is not a pattern in gitignore syntax")
    return lines


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(_several)]
Models = Annotated[tuple[Annotated[Model, BeforeValidator(_named)], ...], BeforeValidator(_several)]
Amount = Annotated[float, Field(gt=0, allow_inf_nan=False)]
PolicyName = Literal["advise", "correct", "escalate", "halt"]


class Settings(Record):
    models: Models = ()
    """Weakest first. Agents start on the first; `escalate` moves one up. Only a check needs none."""
    child_models: Models = ()
    """The same for every agent but the root. With none, children use `models`."""
    auditors: Models = ()
    """Each report goes to the first whose maker differs from the agent's."""
    fallbacks: Models = ()
    allow_same_maker: bool = False
    effort: Effort | None = None
    """For agents' models that state none of their own, as `audit_effort` is for auditors."""
    audit_effort: Effort | None = None
    by: Text | None = None
    """The maker of the model that wrote a branch which is checked."""

    kind: JobKind = "change"
    checks: Texts = ()
    final_checks: Texts = ()
    hidden_checks: Texts = ()
    hidden_files: Text | None = None
    exam: Annotated[Texts, AfterValidator(_patterns)] = ()
    """More of the exam's files, as lines of a .gitignore that follow the defaults. `!` takes some out."""
    may_edit: Texts = ()
    known_failing: Texts = ()
    include_uncommitted: bool = False
    no_contract: bool = False
    no_experiments: bool = False

    sandbox: Literal["docker", "local", "dask"] = "docker"
    cluster: Text | None = None
    """The address of a Dask scheduler."""
    image: Text | None = None
    setup: Text | None = None
    services: Annotated[tuple[Service, ...], BeforeValidator(_several), Field(max_length=20)] = ()
    """Containers that each sandbox gets anew, on its localhost."""
    network: bool = False
    env: Texts = ()
    trust_branch: bool | None = None
    """Whether someone else's commits may have the network and `env`. None in a run that holds none."""
    memory_mb: Annotated[int, Field(ge=64, le=10**8)] = 4096
    command_timeout: Amount = 600
    exam_timeout: Amount = 3600

    max_tokens: Annotated[int, Field(gt=0, le=10**15)] | None = None
    max_cost: Amount | None = None
    max_time: Amount | None = None
    """Seconds of running, summed over resumes."""
    max_steps: PositiveInt = 20_000
    max_depth: Annotated[int, Field(ge=0, le=50)] = 3
    max_agents: PositiveInt = 500
    parallel: PositiveInt = 4
    attempts: Annotated[int, Field(ge=1, le=MAX_ATTEMPTS)] = 1
    """Independent roots that work on the one contract. Code keeps the best."""

    on_unverified: PolicyName = "correct"
    corrections: NonNegativeInt = 2
    audit_steps: NonNegativeInt = 30
    """Commands that the auditor may run in its throwaway sandbox before it must answer."""
    notify: Texts = ()

    @property
    def has_the_default_cap(self) -> bool:
        return self.max_cost is None and self.max_tokens is None

    @property
    def longest_timeout(self) -> float:
        """A model may wait as long as the exam does, or it could not run a slow check itself."""
        return max(self.command_timeout, self.exam_timeout)

    def timeout_for(self, asked: float) -> float:
        return min(asked or self.command_timeout, self.longest_timeout)

    @property
    def workers(self) -> tuple[Model, ...]:
        """Every model that may do work."""
        return (*self.models, *self.child_models, *self.fallbacks)
