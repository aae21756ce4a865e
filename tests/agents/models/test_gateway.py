"""The gateway, through real LiteLLM, against servers on loopback."""

import json
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from countersign.agents.models import call, catalog
from countersign.agents.models.budget import Budget, Limits
from countersign.agents.models.gateway import Gateway
from countersign.agents.models.records import ContextOverflow, Model, ModelFailure, OutOfBudget, Stopped
from countersign.agents.models.retries import Patience
from countersign.agents.models.scripted import HttpFault, ScriptedServer, calls, says
from countersign.sandboxes.refusal import Refusal
from support.loopback import closed_port

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pydantic")

QUICK = Patience(first_wait=0.002, longest_wait=0.01, without_time_cap=60)
HELLO = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hello."}]
SCHEMA = {"type": "object", "properties": {"command": {"type": "string"}}}
TOOLS = [{"type": "function", "function": {"name": "bash", "description": "Run it.", "parameters": SCHEMA}}]


def gateway(stop=None, patience=QUICK, **limits):
    return Gateway(Budget(Limits(**limits)), stop or threading.Event(), patience)


def result(call_id, text="ok"):
    return {"role": "tool", "tool_call_id": call_id, "content": text}


@pytest.fixture
def serve():
    """A model that gives these answers in turn and then repeats the last, and the requests that it got."""
    with ExitStack() as stack:

        def start(*answers, name="openai/qwen2.5-coder", **fields):
            def answer(request):
                chosen = answers[min(len(server.requests), len(answers)) - 1]
                return chosen(request) if callable(chosen) else chosen

            server = stack.enter_context(ScriptedServer(answer))
            return Model(name=name, endpoint=server.url, **fields), server.requests

        yield start


@pytest.fixture
def serve_raw():
    """A server that answers (status, body) in turn, or hangs up for None, and keeps all that it is sent."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append({"path": self.path, "headers": dict(self.headers), "body": body})
            if answer := answers[min(len(requests), len(answers)) - 1]:
                text = (answer[1] if isinstance(answer[1], str) else json.dumps(answer[1])).encode()
                self.send_response(answer[0])
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(text)))
                self.end_headers()
                self.wfile.write(text)

        def log_message(self, *_):
            pass

    def start(*given):
        answers.extend(given)
        return f"http://127.0.0.1:{server.server_port}", requests

    answers, requests = [], []
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield start
        server.shutdown()


def completion(**fields):
    return 200, {
        "id": "1",
        "choices": [{"index": 0, "finish_reason": "stop", "message": says("Hi.")}],
        **fields,
    }


def test_a_call_is_metered_at_the_stated_price(serve):
    model, requests = serve(calls("bash", {"command": "ls"}, "c1"), input_price=2, output_price=10)
    door = gateway()
    reply = door.ask([model], HELLO, TOOLS)
    assert [(each.id, each.name, each.arguments) for each in reply.calls] == [
        ("c1", "bash", '{"command": "ls"}')
    ]
    assert reply.usage.cost == pytest.approx(
        (2 * reply.usage.input_tokens + 10 * reply.usage.output_tokens) / 1e6
    )
    assert (door.budget.spent, door.budget.steps) == (reply.usage, 1)
    assert requests == [{"model": "qwen2.5-coder", "messages": HELLO, "tools": TOOLS}]


def test_unreported_usage_is_estimated_and_an_unknown_price_is_not_free(serve_raw):
    url, _ = serve_raw(completion())
    usage = gateway().ask([Model(name="openai/mine", endpoint=url)], HELLO).usage
    assert usage.input_tokens > 0 and usage.output_tokens > 0 and usage.cost is None


def test_faults_are_waited_out_and_cost_nothing(serve):
    faults = [HttpFault(status) for status in (429, 500, 502, 503, 529, 408)]
    model, requests = serve(*faults, says("Hi."))
    door, waits = gateway(), []
    reply = door.ask([model], HELLO, on_wait=waits.append)
    assert (reply.text, len(requests), door.budget.spent, door.budget.steps) == ("Hi.", 7, reply.usage, 1)
    assert "HTTP 429" in waits[0]


@pytest.mark.parametrize("route", ["openai", "anthropic", "hosted_vllm", "gemini", "ollama_chat"])
def test_retry_after_is_read_and_stop_ends_the_wait(serve, route):
    model, _ = serve(HttpFault(429, headers={"Retry-After": "50"}), name=f"{route}/some-model")
    stop, waits = threading.Event(), []
    with pytest.raises(Stopped):
        gateway(stop).ask([model], HELLO, on_wait=lambda text: (waits.append(text), stop.set()))
    assert waits[0].endswith("in 50 s")


def test_patience_has_a_limit(serve):
    model, _ = serve(HttpFault(503))
    with pytest.raises(ModelFailure, match=r"HTTP 503.*no answer within"):
        gateway(patience=replace(QUICK, without_time_cap=0.1)).ask([model], HELLO)
    with pytest.raises(OutOfBudget, match="--max-time"):
        gateway(seconds=0.2).ask([model], HELLO)
    with pytest.raises(ModelFailure, match="no answer within"):
        gateway(patience=replace(QUICK, audit_overtime=0.1), seconds=0).ask([model], HELLO, purpose="audit")


def test_stop_leaves_a_request_behind_and_charges_for_it(serve):
    stop, release = threading.Event(), threading.Event()
    model, _ = serve(lambda _: (stop.set(), release.wait(30), says("Late."))[-1])
    door = gateway(stop)
    with pytest.raises(Stopped):
        door.ask([model], HELLO)
    release.set()
    assert door.budget.spent.input_tokens > 0


def test_dropped_connections_are_retried(serve_raw):
    url, _ = serve_raw(*[None] * 6, completion())
    assert gateway().ask([Model(name="openai/mine", endpoint=url)], HELLO).text == "Hi."


def test_a_timeout_is_retried(serve, monkeypatch):
    monkeypatch.setattr(call, "LOCAL_TIMEOUT", 0.3)
    monkeypatch.setattr(call, "SLOWEST_WRITING", 10**9)
    over = threading.Event()

    def hang(_):
        monkeypatch.setattr(call, "LOCAL_TIMEOUT", 600)
        over.wait(600)
        return says("Late.")

    model, _ = serve(hang, says("Hi."))
    assert gateway().ask([model], HELLO).text == "Hi."
    over.set()


@pytest.mark.parametrize("body", ["<html>Welcome</html>", {"choices": []}])
def test_an_answer_that_is_no_completion_is_not_retried_for_hours(serve_raw, body):
    url, requests = serve_raw((200, body))
    with pytest.raises(ModelFailure):
        gateway().ask([Model(name="openai/mine", endpoint=url)], HELLO)
    assert len(requests) <= QUICK.tries_when_hopeless


@pytest.mark.parametrize("route", ["openai", "anthropic", "ollama_chat"])
def test_an_address_that_never_answered_is_soon_given_up(route):
    url, holder = closed_port()
    with holder, pytest.raises(ModelFailure, match="cannot connect") as failure:
        gateway().ask([Model(name=f"{route}/mine", endpoint=url)], HELLO)
    assert "no answer within" not in str(failure.value)


def test_an_address_that_once_answered_is_waited_for():
    stop = threading.Event()
    door = gateway(stop)
    with ScriptedServer(lambda _: says("Hi.")) as server:
        model = Model(name="openai/mine", endpoint=server.url)
        door.ask([model], HELLO)
    waits = []
    with pytest.raises(Stopped):
        door.ask([model], HELLO, on_wait=lambda text: (waits.append(text), len(waits) > 8 and stop.set()))


@pytest.mark.parametrize(
    "fault", [*map(HttpFault, (400, 401, 403, 404)), HttpFault(429, "You exceeded your current quota.")]
)
def test_a_fatal_error_ends_that_question_alone(serve, fault):
    model, requests = serve(fault, says("Hi."))
    door = gateway()
    with pytest.raises(ModelFailure, match=f"HTTP {fault.status}"):
        door.ask([model], HELLO)
    assert (len(requests), door.ask([model], HELLO).text) == (1, "Hi.")


def test_a_failure_is_one_line_without_the_key(serve, monkeypatch):
    monkeypatch.setenv("MINE", "hunter2")
    model, _ = serve(HttpFault(401, "Bad key hunter2.\nAlso sk-abc***defghi\x1b[2J"), key_env="MINE")
    with pytest.raises(ModelFailure) as failure:
        gateway().ask([model], HELLO)
    assert str(failure.value).startswith("openai/qwen2.5-coder: HTTP 401: Bad key [key]. Also [key]")
    assert str(failure.value).isprintable()


@pytest.mark.parametrize(("fault", "tries"), [(HttpFault(503), 3), (HttpFault(401), 1)])
def test_a_fallback_answers_until_the_first_choice_has_rested(serve, monkeypatch, fault, tries):
    first, asked = serve(*[fault] * tries, says("Back."))
    second, _ = serve(says("Standing in."), name="openai/llama-3")
    door = gateway()
    assert [door.ask([first, second], HELLO).model for _ in range(2)] == [second.name] * 2
    assert len(asked) == tries
    clock = time.monotonic
    monkeypatch.setattr(time, "monotonic", lambda: clock() + QUICK.rest + 1)
    assert door.ask([first, second], HELLO).text == "Back."


def test_a_dead_fallback_leaves_the_first_choice_to_be_waited_for(serve):
    first, _ = serve(*[HttpFault(503)] * 6, says("Back."))
    second, _ = serve(HttpFault(404), name="openai/llama-3")
    assert gateway().ask([first, second], HELLO).text == "Back."


@pytest.mark.parametrize("limits", [{}, {"tokens": 10**6}])
@pytest.mark.parametrize(
    "words",
    [
        "the request exceeds the available context size, try increasing it",
        "This model's maximum context length is 9 tokens. However, you requested 99 (90 in the messages, "
        "9 in the completion).",
    ],
)
def test_overflow(serve, words, limits):
    model, _ = serve(HttpFault(400, words))
    with pytest.raises(ContextOverflow):
        gateway(**limits).ask([model], HELLO)


def test_any_rejection_of_more_than_fits_is_an_overflow(serve):
    model, _ = serve(HttpFault(400, "Nein."), context_tokens=10)
    with pytest.raises(ContextOverflow):
        gateway().ask([model], HELLO)


def test_a_capped_reply_stays_within_what_the_model_allows(serve):
    def answer(request):
        return says("Hi.") if request["max_tokens"] <= 16_000 else HttpFault(400, "max_tokens is too large.")

    unknown, asked = serve(answer)
    known, asked_known = serve(says("Hi."), name="openai/gpt-4o")
    door = gateway(tokens=60_000)
    for model in (unknown, unknown, known):
        door.ask([model], HELLO)
    what_is_left, *halved = (request["max_tokens"] for request in asked)
    assert 50_000 < what_is_left < 51_000 and halved == [32_000, 16_000, 16_000]
    assert asked_known[0]["max_tokens"] == 16_384


def test_many_threads_stay_under_one_cap_and_leave_room_for_an_audit(serve):
    model, _ = serve(says("Hi."))
    door, long = gateway(tokens=30_000), [{"role": "user", "content": "word " * 1500}]

    def work(_):
        with pytest.raises(OutOfBudget, match="--max-tokens"):
            while True:
                door.ask([model], long)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(6)))
    assert 22_000 < door.budget.spent.tokens <= 25_500
    assert door.ask([model], long, purpose="audit").text == "Hi."


def test_missing_and_repeated_ids_get_their_own(serve):
    same = calls("bash", "{}", "old")["tool_calls"] + calls("bash", "{}", "new")["tool_calls"] * 2
    model, _ = serve({"role": "assistant", "tool_calls": same + calls("bash", "{}", "")["tool_calls"]})
    history = [*HELLO, calls("bash", "{}", "old"), result("old")]
    ids = [each.id for each in gateway().ask([model], history, TOOLS).calls]
    assert ids[1] == "new" and len({"", "old", *ids}) == 6


def test_a_damaged_history_is_mended_only_on_the_wire(serve):
    model, requests = serve(says("Hi."))
    history = [*HELLO, calls("a b", '{"command": "ls', "c1"), result("c1", "\udcff"), says(""), HELLO[1]]
    before = repr(history)
    gateway().ask([model], history, TOOLS)
    sent = requests[0]["messages"]
    assert json.loads(sent[2]["tool_calls"][0]["function"]["arguments"]) == {"unparsable": '{"command": "ls'}
    assert (sent[3]["content"], sent[4]["content"], repr(history)) == ("?", "(empty)", before)


@pytest.mark.parametrize("native", [False, True])
def test_tools_as_text(serve, native):
    def answer(request):
        if "tools" in request:
            return HttpFault(400, "registry.ollama.ai/library/gemma does not support tools")
        return says('Looking.\n<tool_call>\n{"name": "bash", "arguments": {"command": "ls"}}\n</tool_call>')

    model, requests = serve(answer, native_tools=native)
    door = gateway()
    reply = door.ask([model], HELLO, TOOLS)
    assert (reply.text, reply.calls[0].name, reply.calls[0].arguments) == (
        "Looking.",
        "bash",
        '{"command": "ls"}',
    )
    door.ask([model], [*HELLO, reply.message, result(reply.calls[0].id, "a.py"), HELLO[1]], TOOLS)
    system, _, said, told = requests[-1]["messages"]
    assert len(requests) == 2 + native
    assert "Run it." in system["content"] and said == answer({})
    assert told == {"role": "user", "content": "<tool_result>\na.py\n</tool_result>\n\nHello."}


THINKING = {"type": "thinking", "thinking": "List first.", "signature": "c2lnbmVk"}
CLAUDE_REPLY = {
    "id": "msg_1",
    "type": "message",
    "role": "assistant",
    "model": "claude-sonnet-4-5",
    "stop_reason": "tool_use",
    "content": [THINKING, {"type": "tool_use", "id": "toolu_1", "name": "bash", "input": {"command": "ls"}}],
    "usage": {"input_tokens": 100, "output_tokens": 10, "cache_read_input_tokens": 1000},
}


def test_claude_is_cached_and_alone_gets_its_thinking_back(serve_raw, serve):
    url, requests = serve_raw((200, CLAUDE_REPLY))
    claude, door = Model(name="anthropic/claude-sonnet-4-5", endpoint=url), gateway()
    reply = door.ask([claude], HELLO, TOOLS)
    assert (reply.usage.input_tokens, reply.usage.cached_tokens) == (1100, 1000)
    assert reply.usage.cost == pytest.approx((100 * 3 + 1000 * 0.3 + 10 * 15) / 1e6)

    history = json.loads(json.dumps([*HELLO, reply.message, result("toolu_1")]))
    door.ask([claude], history, TOOLS)
    sent = requests[-1]["body"]
    assert sent["messages"][1]["content"] == CLAUDE_REPLY["content"]
    assert "cache_control" in sent["system"][-1] and "cache_control" in json.dumps(sent["messages"][-1])

    other, asked = serve(says("Hi."))
    door.ask([other], history, TOOLS)
    door.ask([Model(name="anthropic/claude-haiku-4-5", endpoint=url)], history, TOOLS)
    assert "c2lnbmVk" not in json.dumps([asked, requests[-1]])
    assert (
        "cache_control" not in json.dumps(asked)
        and asked[0]["messages"][2]["tool_calls"][0]["id"] == "toolu_1"
    )


def test_reasoning_text_goes_back_to_its_author(serve):
    model, requests = serve(calls("bash", "{}", "c1") | {"reasoning_content": "Hm."})
    reply = gateway().ask([model], HELLO, TOOLS)
    gateway().ask([model], [*HELLO, reply.message, result("c1")], TOOLS)
    assert requests[1]["messages"][2]["reasoning_content"] == "Hm."
    assert "reasoned_by" not in requests[1]["messages"][2]


@pytest.mark.parametrize("route", sorted(catalog.ENDPOINT_ROUTES))
@pytest.mark.parametrize("key_env", [None, "MINE"])
def test_an_endpoint_gets_only_its_own_key(serve_raw, monkeypatch, route, key_env):
    usual = [
        "OPENAI_API_KEY",
        "OPENAI_ORGANIZATION",
        "OPENAI_ORG_ID",
        "OPENAI_PROJECT_ID",
        "ANTHROPIC_AUTH_TOKEN",
        "AZURE_AD_TOKEN",
        "AZURE_OPENAI_AD_TOKEN",
        "GOOGLE_API_KEY",
    ]
    for name in [*usual, "OLLAMA_API_KEY", f"{route.upper()}_API_KEY"]:
        monkeypatch.setenv(name, "the-default-key")
    monkeypatch.setenv("MINE", "its-own-key")
    url, requests = serve_raw((401, {"error": {"message": "No."}}))
    with pytest.raises(ModelFailure, match="HTTP 401"):
        gateway().ask([Model(name=f"{route}/some-model", endpoint=url, key_env=key_env)], HELLO, TOOLS)
    sent = json.dumps(requests)
    assert "the-default-key" not in sent and ("its-own-key" in sent) == bool(key_env)


def test_without_an_endpoint_the_usual_variables_apply(serve_raw, monkeypatch):
    url, requests = serve_raw(completion())
    monkeypatch.setenv("OPENAI_API_BASE", url)
    monkeypatch.setenv("OPENAI_API_KEY", "the-default-key")
    gateway().ask([Model(name="openai/mistral-large-latest")], HELLO)
    assert "Bearer the-default-key" in requests[0]["headers"].values()


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"name": "claude-sonet-4-5"}, "did you mean claude-sonnet-4-5"),
        ({"name": "opnai/gpt-4o"}, "did you mean .*gpt-4o"),
        ({"name": "zzz"}, "PROVIDER/NAME"),
        ({"name": ""}, "unknown"),
        ({"name": "openai/"}, "unknown"),
        ({"name": "gpt-4o"}, "set OPENAI_API_KEY"),
        ({"name": "anthropic/claude-sonnet-4-5"}, "set ANTHROPIC_API_KEY"),
        ({"name": "groq/llama-3.3-70b-versatile"}, "set GROQ_API_KEY"),
        ({"name": "gpt-4o", "key_env": "MINE"}, "set MINE"),
        ({"name": "openai/mine", "endpoint": "localhost:8000"}, "not a URL"),
        ({"name": "bedrock/mine", "endpoint": "http://127.0.0.1:1"}, "own credentials"),
        ({"name": "ollama/llama3"}, "--price ollama/llama3=IN,OUT"),
        ({"name": "openai/mine", "endpoint": "http://127.0.0.1:1", "input_price": 1}, "--price"),
    ],
)
def test_refusals(monkeypatch, fields, words):
    monkeypatch.setenv("GROQ_API_KEY", "")
    with pytest.raises(Refusal, match=words):
        catalog.check(Model(**fields), needs_price=True)


def test_what_is_known_without_asking(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "key")
    door, free = gateway(), Model(name="ollama_chat/mine", input_price=0, output_price=0, context_tokens=9)
    for model in (Model(name="gpt-4o"), free):
        catalog.check(model, needs_price=True)
    names = ("gpt-4o", "openai/gpt-4o", "openai/claude-sonnet-4-5", "ollama/mine")
    assert [door.context_tokens(Model(name=name)) for name in names] == [128_000, 128_000, None, 32_768]
    assert door.context_tokens(free) == 9
    assert catalog.is_local(free) and not catalog.is_local(Model(name="gpt-4o"))


FRESH_PROCESS = """
import os, sys, threading
from countersign.agents.models import budget, gateway, makers, records, scripted
assert "litellm" not in sys.modules
strays = []

def guard(event, args):
    where = args[1] if event == "socket.connect" else args[:2]
    if event in ("socket.connect", "socket.getaddrinfo") and "http://%s:%s/v1" % where[:2] != server.url:
        strays.append(where)
        raise OSError("not this test's server")

answers = [scripted.HttpFault(400), scripted.says("Hi.")]
with scripted.ScriptedServer(lambda _: answers.pop(0)) as server:
    sys.addaudithook(guard)
    door = gateway.Gateway(budget.Budget(budget.Limits()), threading.Event())
    models = [records.Model(name=name, endpoint=server.url) for name in ("mistral/any", "openai/llama-3")]
    assert door.ask(models, [{"role": "user", "content": "Hello."}]).text == "Hi."
assert not strays and "FROM_DOTENV" not in os.environ
"""


def test_litellm_is_imported_late_quietly_and_offline(tmp_path):
    (tmp_path / ".env").write_text("FROM_DOTENV=1\n")
    ran = subprocess.run([sys.executable, "-c", FRESH_PROCESS], cwd=tmp_path, capture_output=True, text=True)
    assert (ran.returncode, ran.stdout, ran.stderr) == (0, "", "")
