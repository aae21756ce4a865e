"""A run as an ATIF trajectory, the format of the Harbor benchmark harness. Children are nested in parents."""

from importlib.metadata import version
from typing import Any

from ....agents.models.records import ToolCall, Usage
from ....agents.prompts import show_receipt
from ....verifiers.records.verdicts import Verdict
from ...ledger import events
from ...ledger.agent import Agent
from ...ledger.masking import Mask, mask_within, scrubber
from ...ledger.runs import Recording
from ...ledger.state import RunState
from ..result import result_of
from ..telemetry.attributes import parsed_arguments

Json = dict[str, Any]
LEFT_OUT = "[left out]"


def atif_trajectory(recording: Recording, content: bool) -> Json:
    state = recording.state
    mask = scrubber(state)
    steps = {name: _Steps(state, mask if content else None) for name in state.agents}
    for entry in recording.entries:
        event = entry.event
        owner = event.receipt.agent if isinstance(event, events.Ran) else getattr(event, "agent", None)
        if isinstance(event, events.ContractWritten):
            for root in state.roots:
                steps[root.id].add(entry)
        elif owner in steps:
            steps[owner].add(entry)
    release = version("countersign-agents")

    def trajectory(agent: Agent) -> Json:
        usage = sum((below.usage for below in state.descendants(agent)), agent.usage)
        made = {
            "schema_version": "ATIF-v1.8",
            "session_id": state.started.run,
            "trajectory_id": _name(state, agent.id),
            "agent": {"name": "countersign", "version": release, "model_name": agent.model},
            "steps": steps[agent.id].steps,
            "final_metrics": _metrics(state.usage if agent is state.root else usage, "total_")
            | {"total_steps": len(steps[agent.id].steps)},
            "extra": {"agent": agent.id, "tag": agent.tag, "outcome": agent.outcome},
        }
        children = [trajectory(state.agents[child]) for child in agent.children]
        if agent is state.root:  # The format has one top, so the attempts that were not kept go below it.
            children += [trajectory(other) for other in state.roots if other is not agent]
        return made | ({"subagent_trajectories": children} if children else {})

    assert state.root
    root = trajectory(state.root)
    root["extra"] |= result_of(state).model_dump(include={"run", "tag", "branch", "commit", "scripted"})
    return root | ({"notes": "The models were scripted."} if state.started.scripted else {})


class _Steps:
    def __init__(self, state: RunState, mask: Mask | None) -> None:
        self.steps: list[Json] = []
        self._state, self._mask = state, mask
        self._open: list[tuple[Json, str]] = []
        """Tool calls that await a result, each with its step."""

    def add(self, entry: events.Entry) -> None:
        match event := entry.event:
            case events.AgentStarted():
                self._step(entry, "system", event.system)
                self._step(entry, "user", event.opening)
            case events.ContractWritten() if event.message and self.steps[-1]["source"] == "user":
                self._step(entry, "user", event.message)
            case events.Replied(role="worker"):
                self._reply(entry, event)
            case events.Ran(receipt=receipt) if receipt.purpose == "work":
                facts = receipt.model_dump(include={"exit_code", "ending", "tree_before", "tree_after"})
                shown = receipt.model_copy(update={"output": self._text(receipt.output)})
                limit = self._state.agents[receipt.agent].started.output_shown
                self._result(entry, show_receipt(shown, limit), extra={"receipt": receipt.id, **facts})
            case events.Told():
                self._result(entry, event.text)
            case events.Gathered():
                children = [{"trajectory_id": _name(self._state, one.child)} for one in event.handovers]
                merged = [one.child for one in event.handovers if one.merged]
                self._result(entry, event.text, subagent_trajectory_ref=children, extra={"merged": merged})
            case events.Judged():
                self._result(entry, event.message, extra={"move": event.move, **self._verdict(event.verdict)})
                self._open = []
            case events.Compacted():
                self._step(entry, "system", event.digest)["extra"] = {"compacted": True}
            case _:
                pass

    def _reply(self, entry: events.Entry, event: events.Replied) -> None:
        step = self._step(entry, "agent", event.reply.text)
        step |= {"model_name": event.reply.model, "metrics": _metrics(event.reply.usage), "llm_call_count": 1}
        if reasoning := event.reply.message.get("reasoning_content"):
            step["reasoning_content"] = self._text(str(reasoning))
        if calls := [self._call(call) for call in event.reply.calls]:
            step["tool_calls"] = calls
        self._open = [(step, call["tool_call_id"]) for call in calls]

    def _call(self, call: ToolCall) -> Json:
        arguments: Json = (
            mask_within(parsed_arguments(call.arguments), self._mask, keys=True) if self._mask else {}
        )
        name = self._mask(call.name) if self._mask else call.name
        return {"tool_call_id": call.id, "function_name": name, "arguments": arguments}

    def _result(self, entry: events.Entry, text: str, **more: Any) -> None:
        if not self._open:
            self._step(entry, "user", text).update(more)
            return
        step, call = self._open.pop(0)
        results = step.setdefault("observation", {"results": []})["results"]
        results.append({"source_call_id": call, "content": self._text(text), **more})

    def _verdict(self, verdict: Verdict) -> Json:
        claims = [
            claim.model_dump(include={"id", "kind", "status", "receipts", "rests_on"})
            | {"text": self._text(claim.text), "reason": self._text(claim.reason)}
            | {"retracted": claim.id in self._state.retracted}
            for claim in verdict.claims
        ]
        return verdict.model_dump(include={"tag", "accepted", "auditor", "same_maker"}) | {"claims": claims}

    def _step(self, entry: events.Entry, source: str, message: str) -> Json:
        step = {"step_id": len(self.steps) + 1, "timestamp": entry.at.isoformat(), "source": source}
        self.steps.append(step | {"message": self._text(message)})
        return self.steps[-1]

    def _text(self, text: str) -> str:
        return self._mask(text) if self._mask else LEFT_OUT


def _name(state: RunState, agent: str) -> str:
    return f"{state.started.run}/{agent}"


def _metrics(usage: Usage, prefix: str = "") -> Json:
    counts = {
        "prompt_tokens": usage.input_tokens,
        "completion_tokens": usage.output_tokens,
        "cached_tokens": usage.cached_tokens,
        "cost_usd": usage.cost,
    }
    return {prefix + name: count for name, count in counts.items() if count is not None}
