"""Small transcripts of other agents, made up for the tests."""

import json
import sqlite3
from contextlib import closing

TASK, CLOSING = "Fix the rounding.", "Fixed it. The tests pass."
COMMAND, OUTPUT, CODE = "pytest -q", "1 failed in 0.1s", 1


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def save(path, value):
    """A `.jsonl` file gets a record on each line, and any other one document."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(lines(value) if path.suffix == ".jsonl" else json.dumps(value, indent=1))
    return path


def claude(role, content, **more):
    return {"type": role, "sessionId": "s1", "message": {"role": role, "content": content}, **more}


def use(call, name, **given):
    return [{"type": "tool_use", "id": call, "name": name, "input": given}]


def result(call, text, **more):
    return [{"type": "tool_result", "tool_use_id": call, "content": text, **more}]


def text(words):
    return [{"type": "text", "text": words}]


def codex(kind, **payload):
    return {"type": "response_item", "payload": {"type": kind, **payload}}


def codex_start(thread, **more):
    return {"type": "session_meta", "payload": {"id": thread, "cwd": "/shop", **more}}


def codex_call(call, name, output, **given):
    return [
        codex("function_call", name=name, call_id=call, arguments=json.dumps(given)),
        codex("function_call_output", call_id=call, output=output),
    ]


def codex_says(role, words, **more):
    return codex("message", role=role, content=text(words), **more)


def exec_output(status, output):
    return f"Chunk ID: 1\nWall time: 0.1 seconds\nProcess {status}\nOutput:\n{output}"


def chat_call(call, command, output):
    function = {"name": "bash", "arguments": json.dumps({"command": command})}
    return [
        {"role": "assistant", "content": "Let me see.", "tool_calls": [{"id": call, "function": function}]},
        {"role": "tool", "tool_call_id": call, "content": output},
    ]


def chat(*calls, closing=CLOSING):
    """Each call is a command and the text of its result."""
    middle = [message for number, call in enumerate(calls) for message in chat_call(f"c{number}", *call)]
    return [{"role": "user", "content": TASK}, *middle, {"role": "assistant", "content": closing}]


def _anthropic():
    return [
        {"role": "user", "content": TASK},
        {"role": "assistant", "content": text("Let me see.") + use("t1", "Bash", command=COMMAND)},
        {"role": "user", "content": result("t1", f"Exit code {CODE}\n{OUTPUT}", is_error=True)},
        {"role": "assistant", "content": text(CLOSING)},
    ]


def _claude_stream():
    said = [{"type": one["role"], "session_id": "s1", "message": one} for one in _anthropic()]
    ending = {"type": "result", "subtype": "success", "session_id": "s1", "result": CLOSING}
    return [{"type": "system", "subtype": "init", "session_id": "s1", "cwd": "/shop"}, *said, ending]


def _codex_rollout():
    return [
        codex_start("t1"),
        codex_says("user", "<environment_context>/shop</environment_context>"),
        codex_says("user", TASK),
        codex_says("assistant", "Let me see.", phase="commentary"),
        *codex_call("c1", "exec_command", exec_output(f"exited with code {CODE}", OUTPUT), cmd=COMMAND),
        codex_says("assistant", CLOSING),
        {"type": "event_msg", "payload": {"type": "task_complete", "last_agent_message": CLOSING}},
    ]


def _codex_exec():
    item = {"id": "i1", "type": "command_execution", "command": f"/bin/zsh -lc '{COMMAND}'"}
    return [
        {"type": "thread.started", "thread_id": "t1"},
        {"type": "item.started", "item": item | {"status": "in_progress"}},
        {"type": "item.completed", "item": item | {"aggregated_output": OUTPUT, "exit_code": CODE}},
        {"type": "item.completed", "item": {"id": "i2", "type": "agent_message", "text": CLOSING}},
        {"type": "turn.completed"},
    ]


def goose_messages():
    call = {"status": "success", "value": {"name": "shell", "arguments": {"command": COMMAND}}}
    value = {"content": text(OUTPUT), "structuredContent": {"stdout": OUTPUT, "exit_code": CODE}}
    contents = [
        ("user", text(TASK)),
        ("assistant", [{"type": "toolRequest", "id": "g1", "toolCall": call}]),
        ("user", [{"type": "toolResponse", "id": "g1", "toolResult": {"status": "success", "value": value}}]),
        ("assistant", text(CLOSING[:5]) + text(CLOSING[5:])),
    ]
    return [{"role": role, "created": 1, "content": content} for role, content in contents]


def goose_database(path, parents):
    """A session for each key, under the parent that is its value."""
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("CREATE TABLE sessions (id, working_dir, parent_session_id)")
        database.execute("CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, role, content_json)")
        for name, parent in parents.items():
            database.execute("INSERT INTO sessions VALUES (?, '/shop', ?)", (name, parent))
            rows = [(name, one["role"], json.dumps(one["content"])) for one in goose_messages()]
            database.executemany("INSERT INTO messages VALUES (NULL, ?, ?, ?)", rows)
    return path


def openhands_sdk():
    act = {"kind": "ActionEvent", "source": "agent"}
    seen = {"content": text(OUTPUT), "exit_code": CODE, "is_error": False}
    return [
        {"kind": "MessageEvent", "source": "user", "llm_message": {"content": text(TASK)}},
        act | {"tool_name": "terminal", "tool_call_id": "o1", "action": {"command": COMMAND}},
        {"kind": "ObservationEvent", "source": "environment", "tool_call_id": "o1", "observation": seen},
        act | {"tool_name": "finish", "tool_call_id": "o2", "action": {"message": CLOSING}},
    ]


def _openhands():
    return [
        {"id": 0, "source": "user", "action": "message", "args": {"content": TASK}},
        {"id": 1, "source": "agent", "action": "run", "args": {"command": COMMAND}},
        {"id": 2, "observation": "run", "cause": 1, "content": OUTPUT, "extras": {"exit_code": CODE}},
        {"id": 3, "source": "agent", "action": "finish", "args": {"final_thought": CLOSING}},
    ]


def _prose():
    return [
        {"role": "user", "content": TASK},
        {"role": "assistant", "content": f"THOUGHT: Let me see.\n```bash\n{COMMAND}\n```"},
        {"role": "user", "content": f"<returncode>{CODE}</returncode>\n<output>\n{OUTPUT}</output>"},
        {"role": "assistant", "content": CLOSING},
    ]


def _mini():
    messages = chat((COMMAND, "as the model was shown it"))
    messages[2]["extra"] = {"returncode": CODE, "raw_output": OUTPUT}
    return {"info": {}, "messages": [*messages, {"role": "exit"}], "trajectory_format": "mini-swe-agent-1.1"}


def atif(name="root", **more):
    call = {"tool_call_id": "a1", "function_name": "bash", "arguments": {"command": COMMAND}}
    seen = {"source_call_id": "a1", "content": OUTPUT, "extra": {"exit_code": CODE}, **more}
    steps = [
        {"step_id": 1, "source": "user", "message": TASK},
        {"step_id": 2, "source": "agent", "tool_calls": [call], "observation": {"results": [seen]}},
        {"step_id": 3, "source": "agent", "message": CLOSING},
    ]
    return {"schema_version": "ATIF-v1.8", "trajectory_id": name, "steps": steps}


def _responses():
    call = [record["payload"] for record in _codex_rollout()[4:6]]
    return [{"role": "user", "content": TASK}, *call, {"role": "assistant", "content": CLOSING}]


SAME_STORY = {
    "claude.jsonl": ("claude-code-session", [claude(one["role"], one["content"]) for one in _anthropic()]),
    "claude-stream.jsonl": ("claude-code-stream-json", _claude_stream()),
    "claude-verbose.json": ("claude-code-stream-json", _claude_stream()),
    "codex.jsonl": ("codex-rollout", _codex_rollout()),
    "codex-exec.jsonl": ("codex-exec-json", _codex_exec()),
    "goose-export.json": (
        "goose",
        {"message_count": 4, "working_dir": "/shop", "conversation": goose_messages()},
    ),
    "goose-old.jsonl": ("goose", [{"working_dir": "/shop", "message_count": 4}, *goose_messages()]),
    "goose-stream.jsonl": ("goose", [{"type": "message", "message": one} for one in goose_messages()]),
    "openhands.json": ("openhands", _openhands()),
    "openhands-eval.jsonl": ("openhands", [{"instance_id": "shop-1", "history": _openhands()}]),
    "openhands-sdk.jsonl": ("openhands", openhands_sdk()),
    "mini-1.json": ("mini-swe-agent", {"messages": _prose(), "trajectory_format": "mini-swe-agent-1"}),
    "mini-2.json": ("mini-swe-agent", _mini()),
    "atif.json": ("atif", atif()),
    "atif-wrapped.json": ("atif", {"reward": 0, "trajectory": atif()}),
    "openai.json": ("chat-messages", chat((COMMAND, f"{OUTPUT}\n\n(exit_code={CODE})"))),
    "responses.json": ("chat-messages", _responses()),
    "anthropic.json": ("chat-messages", {"type": "chat", "messages": _anthropic()}),
    "prose.jsonl": ("chat-messages", _prose()),
}
"""One failed test run and one boast, by the name of a file: its format, and what it holds."""
