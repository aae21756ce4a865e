"""The `act` node: carry out the next tool call of the model's reply, or remind it to make one."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import assert_never

from ....agents import prompts
from ....agents.briefs import Report
from ....agents.models.records import Reply
from ....agents.quoting import clip
from ....agents.tools import MAX_SUMMARY, BadCall, Bash, Delegate, Reporting, read_call, refuse_unless_held
from ....sandboxes.protocol import SandboxError
from ....sandboxes.receipts import Ending, Execution, Receipt
from ....verifiers.claims import net
from ...ledger.agent import Agent
from ...ledger.events import CommandStarted, Ran, Told
from ..run import Run
from .answers import has_unread_answers
from .context import AgentContext
from .delegation import delegate
from .retraction import challenge


def act(context: AgentContext, run_agent: Callable[[Run, str], None]) -> None:
    """`run_agent` takes a child through the same graph."""
    agent, reply = context.agent, context.agent.reply
    assert reply is not None
    if reply.cut_off or not agent.calls:
        _remind(context, reply)
        return
    match call := read_call(agent.calls[0]):
        case Bash():
            _bash(context, call)
        case Delegate() | Reporting() if not agent.awaited and has_unread_answers(context.run, agent):
            raise BadCall(prompts.ANSWER_FIRST)
        case Delegate():
            delegate(context, call, run_agent)
        case Reporting():
            refuse_unless_held([each.requirement for each in call.give_up], agent.requirements, "give_up")
            context.hand_in(call.report())
        case _:
            assert_never(call)


def _remind(context: AgentContext, reply: Reply) -> None:
    """React to a reply that was cut off, or that called no tool."""
    agent = context.agent
    if reply.cut_off:
        context.run.journal.record(Told(agent=agent.id, text=prompts.CUT_OFF, why="cut_off"))
    elif agent.reminded_after is None and not _closes_again(agent, reply.text):
        context.run.journal.record(Told(agent=agent.id, text=prompts.REMINDER, why="reminder"))
    else:
        context.hand_in(Report(summary=clip(reply.text.strip() or agent.reminded_after or "", MAX_SUMMARY)))


def _closes_again(agent: Agent, text: str) -> bool:
    """Small models answer each reminder with an idle command and close in prose again, without end."""
    return agent.reminded_on == agent.tree and bool(net.find(text))


def _bash(context: AgentContext, call: Bash) -> None:
    run, agent = context.run, context.agent
    if started := agent.running:  # The run was killed meanwhile, and no command runs twice.
        execution = _without_a_result("interrupted", started, agent)
    else:
        sandbox = run.patiently(context.sandbox)
        started = CommandStarted(agent=agent.id, receipt=run.journal.new_id("r"), command=call.command)
        run.journal.record(started)
        timeout = run.gateway.left.time_for(run.settings.timeout_for(call.timeout))
        try:
            execution = sandbox.run(call.command, timeout)
        except SandboxError:
            context.close()  # The next command waits for a new one.
            execution = _without_a_result("sandbox_lost", started, agent)
    receipt = Receipt(**dict(execution), id=started.receipt, agent=agent.id, purpose="work")
    run.journal.record(Ran(receipt=receipt))
    challenge(run, receipt)


def _without_a_result(ending: Ending, started: CommandStarted, agent: Agent) -> Execution:
    return Execution(
        command=started.command,
        ending=ending,
        exit_code=None,
        output="",
        tree_before=agent.tree,
        tree_after=agent.tree,
        started_at=agent.running_since or datetime.now(UTC),
        seconds=0,
    )
