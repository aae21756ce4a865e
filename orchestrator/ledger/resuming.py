"""What a resume changes. Nothing here does I/O."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from ...sandboxes.refusal import Refusal
from ..config.settings import Settings
from .agent import Agent
from .events import Entry
from .state import RunState

ADDED_TO = ("may_edit", "known_failing", "checks", "env")
FIXED = ("exam", "hidden_files", "include_uncommitted", "no_contract", "attempts")
CAPS = {"max_cost", "max_tokens", "max_time", "max_steps"}
TERMS = {"kind", "checks", "may_edit", "known_failing", "command_timeout", "exam_timeout"}
SANDBOX = {"sandbox", "image", "setup", "services", "network", "env", "trust_branch", "memory_mb"}
BEAR_ON_A_VERDICT = TERMS | SANDBOX | {"on_unverified", "corrections"}
HELP_AN_AGENT = TERMS | SANDBOX | {"models", "child_models", "max_depth", "max_agents"}
TOLD_TO_AGENTS = TERMS | SANDBOX | CAPS
CHECK_FAILED = "check_failed"
"""Not a setting: the last check failed through no fault of the agent's, and may now succeed."""

Step = Literal["rejudge", "reopen"]
STEPS: tuple[tuple[str, set[str], Step], ...] = (
    # How an unverified agent ended, what is new, and what a resume then does. The first row that fits counts.
    ("done", BEAR_ON_A_VERDICT | {CHECK_FAILED}, "rejudge"),
    ("done but held back", BEAR_ON_A_VERDICT | {CHECK_FAILED}, "rejudge"),
    ("done but held back", HELP_AN_AGENT, "reopen"),
    ("stalled", {"on_unverified"}, "rejudge"),
    ("stalled", HELP_AN_AGENT, "reopen"),
    ("stalled", {CHECK_FAILED}, "rejudge"),
    ("gave_up", HELP_AN_AGENT | CAPS, "reopen"),
)
NOT_AS_ANCHORED = (
    "The ledger had been cut short or rewritten before this resume; git held another end for it."
)


def changed(settings: Settings, changes: Mapping[str, Any]) -> Settings:
    for name in set(FIXED) & set(changes):
        raise Refusal(f"{name} was fixed when the run started; start a new run to change it")
    new = Settings.model_validate({**dict(settings), **changes})
    both = {name: tuple(dict.fromkeys((*getattr(settings, name), *getattr(new, name)))) for name in ADDED_TO}
    replaced = {_without_its_tag(service.image) for service in new.services}
    kept = (service for service in settings.services if _without_its_tag(service.image) not in replaced)
    return new.model_copy(update={**both, "services": (*kept, *new.services)})


def _without_its_tag(image: str) -> str:
    return image.rpartition("/")[2].partition(":")[0].partition("@")[0]


def is_as_anchored(entries: Sequence[Entry], anchor: tuple[int, str] | None) -> bool:
    count, head = anchor or (0, "")
    return not count or (count <= len(entries) and entries[count - 1].hash == head)


def differences(old: Settings, new: Settings) -> set[str]:
    return {name for name, value in new if value != getattr(old, name)}


def due_for(step: Step, state: RunState, settings: Settings) -> list[str]:
    """The agents whose last report is to be judged again, or who are to go back to work."""
    new = differences(state.settings, settings)
    return [agent.id for agent in _unverified_and_unread(state) if _step_for(agent, new) == step]


def due_after_a_review(state: RunState) -> list[str]:
    """The roots whose last report is to be judged by the contract as the user leaves it."""
    root = state.root
    if not root or not root.contract:
        raise Refusal("this run has no contract to review; leave --review-contract out")
    if root.tag == "verified":
        raise Refusal("this run is verified, and its contract is settled; `countersign answer` asks for more")
    ended = (agent for agent in _unverified_and_unread(state) if not agent.parent)
    return [agent.id for agent in ended if agent.attempts[-1].says_done]


def _step_for(agent: Agent, new: set[str]) -> Step | None:
    reported = agent.attempts[-1].reported.report.outcome
    ended = "done but held back" if reported == "done" and agent.outcome != "done" else reported
    if agent.verdict and agent.verdict.is_worth_another_try:
        new = new | {CHECK_FAILED}
    return next((step for ending, causes, step in STEPS if ending == ended and causes & new), None)


def _unverified_and_unread(state: RunState) -> list[Agent]:
    return [
        agent
        for agent in state.agents.values()
        if agent.ending and agent.ending.move != "suspend"
        if agent.tag != "verified" and not state.is_delivered(agent)
    ]


def waiting_for_the_user(state: RunState) -> list[Agent]:
    return [agent for agent in state.kept if agent.ending and agent.ending.move == "ask_user"]


def has_work_left(state: RunState) -> bool:
    if not state.ended or state.ended.stopped or not state.root:
        return True
    return any(can_go_on(root, state) for root in state.contenders)


def can_go_on(root: Agent, state: RunState) -> bool:
    endings = (agent.ending for agent in state.descendants(root))
    waits = any(ending and ending.move == "ask_user" for ending in endings)
    return not root.ending or (root.ending.move == "suspend" and not waits)


def why_not(state: RunState) -> str:
    """Why a resume has nothing to do."""
    if waiting_for_the_user(state):
        return "There is nothing to resume: the run waits for `countersign answer`."
    return "There is nothing to resume: the run has ended. `countersign answer` gives it more to do."
