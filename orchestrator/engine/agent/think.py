"""The `think` node: tell an agent what it must know, and ask its model for the next turn."""

from collections.abc import Sequence

from ....agents import prompts
from ....agents.conditions import budget_reminder, reminders_due
from ....agents.models.records import ContextOverflow, Model, ModelFailure, Reply, Stopped, Tool
from ....agents.models.tokens import estimate_tokens
from ....agents.tools import BASH, REPORT, delegate_tool
from ...ledger.events import Noted, Replied, Told
from .. import model_choice
from ..policies.choosing import must_wait
from ..policies.circles import circling
from .answers import has_unread_answers, read_answers
from .compaction import compact, room_for
from .context import AgentContext

SECONDS_BETWEEN_LOOKS = 0.2


def think(context: AgentContext) -> None:
    run, agent = context.run, context.agent
    _leave_the_others_their_share(context)
    circle = circling(agent.turns, agent.warned_at, run.settings.network)
    if run.winding_down:
        return context.cut_short(*run.winding_down)
    if has_unread_answers(run, agent):
        return read_answers(run, agent)
    if circle == "stall":
        return context.cut_short(
            "stalled", "It kept taking the same steps with the same results, though warned."
        )
    if circle == "warn":
        run.journal.record(Told(agent=agent.id, text=prompts.CIRCLING, why="circling"))
    while agent.notices:
        run.journal.record(Told(agent=agent.id, text=agent.notices[0], why="notice"))
    _remind_of_the_budget(context)
    return _ask(context)


def _leave_the_others_their_share(context: AgentContext) -> None:
    run, state = context.run, context.run.state
    while not run.winding_down:
        with run.journal.lock:
            at_work = {root.id: state.shares[root.id] for root in state.contenders if not root.ending}
            if len(at_work) < 2 or not must_wait(context.agent.root, at_work, run.gateway.left):
                return
        if run.stop.wait(SECONDS_BETWEEN_LOOKS):
            raise Stopped


def _remind_of_the_budget(context: AgentContext) -> None:
    left = context.run.gateway.left
    if context.budget_reminders is not None and reminders_due(left) > context.budget_reminders:
        context.run.journal.record(Told(agent=context.agent.id, text=budget_reminder(left), why="limits"))
    context.budget_reminders = reminders_due(left)


def _ask(context: AgentContext) -> None:
    run, agent = context.run, context.agent
    models = model_choice.workers(agent.model, run.settings, is_child=agent.parent is not None)
    reply = _reply(context, models, _tools(context))
    run.journal.record(Replied(agent=agent.id, role="worker", reply=reply))
    stand_in = f"{models[0].name} failed, and the fallback {reply.model} did some of its work."
    if reply.model != models[0].name and stand_in not in run.state.notes:
        run.journal.record(Noted(text=stand_in))


def _reply(context: AgentContext, models: Sequence[Model], tools: Sequence[Tool]) -> Reply:
    """The history is shortened until the model takes it."""
    agent = context.agent
    while True:
        if estimate_tokens(agent.messages, tools) > room_for(context, models[0]):
            compact(context, models)
        try:
            return context.run.reply_to(agent.id, models, agent.messages, tools)
        except ContextOverflow as overflow:
            if not compact(context, models, must=True):
                raise ModelFailure(
                    f"The task alone does not fit the model's context. {overflow}"
                ) from overflow


def _tools(context: AgentContext) -> list[Tool]:
    settings = context.run.settings
    may_delegate = context.agent.depth < settings.max_depth
    return [BASH, delegate_tool(model_choice.choices(settings)), REPORT] if may_delegate else [BASH, REPORT]
