"""The three tools: how they are offered to a model, and how its calls are read."""

from collections.abc import Collection, Sequence
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, StringConstraints, ValidationError

from .arguments import (
    Arguments,
    AsList,
    Text,
    Texts,
    read_json,
    scalar,
    several,
    shape,
    text,
    tool,
    what_is_wrong,
)
from .briefs import Belief, GivenUp, JobKind, Report
from .claims import CLAIM_FIELDS, GivenClaim
from .models.records import Tool, ToolCall
from .quoting import id_ranges, one_line, some

MAX_SUMMARY = 50_000
MAX_CHILDREN_AT_ONCE = 64
MAX_CLAIMS = 200
MAX_GIVEN_UP = 1000


def _as_belief(value: Any) -> Any:
    return {"text": value} if isinstance(value, str) else value


class Bash(Arguments):
    command: Annotated[str, StringConstraints(min_length=1)]
    timeout: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 0
    """Seconds. 0 leaves it to the settings."""


class Assignment(Arguments):
    task: Annotated[str, StringConstraints(pattern=r"\S")]
    checks: Annotated[tuple[Text, ...], AsList, Field(max_length=20)] = ()
    requirements: Annotated[tuple[Text, ...], AsList] = ()
    kind: JobKind | None = None
    may_edit: Texts | None = None
    premises: Texts = ()
    model: str | None = None


class Delegate(Arguments):
    tasks: Annotated[tuple[Assignment, ...], AsList, Field(min_length=1, max_length=MAX_CHILDREN_AT_ONCE)]


class Learned(Arguments):
    text: Annotated[Text, Field(max_length=500)]
    probe: str | None = None
    confidence: float | None = None


class GivingUp(Arguments):
    requirement: Text
    reason: Annotated[Text, Field(max_length=2000)]


class Reporting(Arguments):
    summary: Annotated[str, Field(max_length=MAX_SUMMARY)]
    outcome: Literal["done", "gave_up"] = "done"
    claims: Annotated[tuple[GivenClaim, ...], AsList, Field(max_length=MAX_CLAIMS)] = ()
    doubts: Texts | None = None
    give_up: Annotated[tuple[GivingUp, ...], AsList, Field(max_length=MAX_GIVEN_UP)] = ()
    lessons: Annotated[
        tuple[Annotated[Learned, BeforeValidator(_as_belief)], ...], AsList, Field(max_length=10)
    ] = ()

    def report(self) -> Report:
        return Report(
            summary=self.summary,
            outcome=self.outcome,
            claims=tuple(claim.statement() for claim in self.claims),
            doubts=self.doubts,
            lessons=tuple(Belief.model_validate(lesson.model_dump()) for lesson in self.lessons),
            given_up=tuple(GivenUp.model_validate(each.model_dump()) for each in self.give_up),
        )


class BadCall(Exception):
    """Its text tells the model how to put the call right."""


CALLS: dict[str, type[Bash | Delegate | Reporting]] = {
    "bash": Bash,
    "delegate": Delegate,
    "report": Reporting,
}


def read_call(call: ToolCall) -> Bash | Delegate | Reporting:
    if call.name not in CALLS:
        raise BadCall(f"There is no tool {one_line(call.name, 40)!r}. The tools are {', '.join(CALLS)}.")
    try:
        return CALLS[call.name].model_validate(read_json(call.arguments or "{}"))
    except ValidationError as error:
        raise BadCall(f"Error: wrong arguments for {call.name}. {what_is_wrong(error)}.") from error
    except ValueError as error:
        raise BadCall(f"Error: the arguments of {call.name} are not valid JSON ({error}).") from error


def refuse_unless_held(named: Sequence[str], held: Collection[str], field: str) -> None:
    """An agent may hand down, or give up, only the requirements that it holds."""
    if unknown := [repr(one_line(name, 40)) for name in named if name not in held]:
        yours = f"Yours are {id_ranges(held)}; list each id on its own." if held else "You hold none."
        raise BadCall(f"Error: `{field}` takes ids of your requirements, and not {some(unknown)}. {yours}")


def delegate_tool(models: Sequence[str] = ()) -> Tool:
    """With `models`, a task may choose one of them. The first is the default."""
    choice = {"model": text(f"Default: {models[0]}", *models)} if models else {}
    return tool(
        "delegate",
        "Hand tasks to new agents, who work side by side on copies of your files. They see the user's task, "
        "and must not make your checks worse. Accepted work is merged and committed. "
        "Trust only reports tagged [VERIFIED].",
        ["tasks"],
        tasks=several(
            shape(
                ["task"],
                task=text("All that the agent needs to know"),
                checks=several(text("A command that must pass when it is done")),
                requirements=several(
                    text("The id of a requirement of yours that it can meet without its siblings' work")
                ),
                kind=text(
                    "preserve: no change of behaviour. research: no edits", "change", "preserve", "research"
                ),
                may_edit=several(text("A glob of old tests that it may edit, if you may")),
                premises=several(text("A claim's id, or a fact to take as given")),
                **choice,
            )
        ),
    )


BASH = tool(
    "bash",
    "Run a shell command.",
    ["command"],
    command=text(),
    timeout=scalar("number", "In seconds"),
)
REPORT = tool(
    "report",
    "Finish, and say what you did.",
    ["summary"],
    summary=text(
        "It becomes the commit message: an imperative subject of at most 72 characters, a blank line, then "
        "what changed and why. Cover the whole task every time. What you ran goes in claims"
    ),
    outcome=text("", "done", "gave_up"),
    doubts=several(text("What the user should look at or decide")),
    give_up=several(shape(["requirement", "reason"], requirement=text("Its id"), reason=text()))
    | {"description": "Requirements that cannot be met, while the rest are done"},
    claims=several(shape(["kind", "text"], **CLAIM_FIELDS))
    | {"description": "One for each check, figure or finding. The diff, doubts and plans need none"},
    lessons=several(
        shape(["text", "probe"], text=text("A fact about the repository for later runs"), probe=text())
    ),
)
