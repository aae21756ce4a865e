"""The settings file, flags on top of it, the jobs file, and discovery."""

import json
import tomllib
from pathlib import Path

import pytest

from countersign.agents.models import catalog
from countersign.agents.models.library import litellm
from countersign.agents.models.makers import independent
from countersign.agents.models.records import Model, Usage
from countersign.orchestrator.cli.flags import FLAGS, flag_of
from countersign.orchestrator.config.discovery import discover
from countersign.orchestrator.config.jobs import Job, read_jobs, within_budget
from countersign.orchestrator.config.models import DETAILS
from countersign.orchestrator.config.settings import Settings
from countersign.orchestrator.config.template import MODELS_BY_KEY, Found, models_for, settings_text
from countersign.orchestrator.config.toml_file import changes_from, chosen_settings, complete
from countersign.orchestrator.config.values import seconds_in
from countersign.orchestrator.engine.lifecycle.preflight import environment_of
from countersign.orchestrator.ledger.resuming import changed
from countersign.sandboxes.git import Repository
from countersign.sandboxes.refusal import Refusal
from support.cli import countersign
from support.repos import git, make_repo

SAMPLES = Path(__file__).parents[1] / "samples"
PAIR = 'model = "openai/gpt-5"\nauditor = "anthropic/claude-sonnet-4-5"\n'
SHARED = Settings(models="openai/gpt-5", auditors="anthropic/claude-sonnet-4-5")


@pytest.fixture
def load(tmp_path):
    def load(content, trusted=False, **flags):
        (tmp_path / "countersign.toml").write_bytes(content.encode() if isinstance(content, str) else content)
        return complete(chosen_settings(tmp_path, flags, flag_of, trusted=trusted))

    return load


def test_every_setting_has_a_flag_and_a_line_in_the_docs():
    assert FLAGS.keys() - set(DETAILS) == Settings.model_fields.keys()
    page = (Path(__file__).parents[3] / "docs/reference.md").read_text()
    assert [field for field in (*Settings.model_fields, *Model.model_fields) if field not in page] == []


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_the_first_format_reads_however_it_was_saved(load, encoding, newline):
    text = (SAMPLES / "countersign-v1.toml").read_text(encoding="utf-8").replace("\n", newline)
    settings = load((("\ufeff" if encoding == "utf-16-be" else "") + text).encode(encoding))
    assert settings == Settings(
        models=("anthropic/claude-haiku-4-5", "anthropic/claude-sonnet-4-5"),
        auditors=Model(
            name="openai/granite-3.3-2b",
            endpoint="http://localhost:8001/v1",
            context_tokens=8192,
            native_tools=False,
        ),
        checks=("pytest -q", "ruff check ."),
        known_failing="*test_café*",
        image="python:3.12",
        max_cost=2.5,
        max_time=28_800,
        parallel=2,
    )


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("paralel = 2", "nearest known one is `parallel`"),
        ('fallback = {name = "x", endpont = "y"}', "nearest known one is `endpoint`"),
        ("version = 2", "upgrade Countersign"),
        ("parallel = 0", "`parallel` in countersign.toml cannot be 0"),
        ("parallel = true", "no switch"),
        ("max_cost = nan", "finite"),
        (f"max_tokens = {10**18}", "less than"),
        (f"memory_mb = {10**18}", "less than"),
        ('max_time = "soon"', "like 90m"),
        ('check = ""', "is empty"),
        ("check = 3", "a text in quotes"),
        ('check = "a"\nchecks = ["b"]', "twice"),
        ("check = \u201cpytest\u201d", "straight quotes"),
        ("parallel =\u00a02", "no-break space"),
        ('check = "grep \\d"', "single quotes"),
        ('fallback = {name = "x", input_price = 1}', "both input and output"),
        ('fallback = {name = "x", key_env = "sk-1234"}', "the name, not the key"),
        ("x = " + "[" * 5000, "countersign.toml is"),
        ("#" * 1_000_001, "1,000,000 bytes"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_named(load, text, said):
    with pytest.raises(Refusal, match=said):
        load(PAIR + text)


def test_flags_win_and_a_named_model_keeps_its_details(load):
    text = (SAMPLES / "countersign-v1.toml").read_text(encoding="utf-8")
    local = "openai/granite-3.3-2b"
    settings = load(text, checks=["make"], models=[local], price=[f"{local}=1,2.5"], max_time="1h30m")
    assert (settings.checks, settings.max_time, settings.parallel) == (("make",), 5400, 2)
    assert settings.models == settings.auditors
    assert (settings.models[0].endpoint, settings.models[0].output_price) == ("http://localhost:8001/v1", 2.5)


def test_a_resume_changes_only_what_was_given():
    assert changes_from({}, dict(SHARED), flag_of) == {}
    changes = changes_from(
        {"corrections": "0", "makers": ["openai/gpt-5=a", "openai/gpt-5=b"]}, dict(SHARED), flag_of
    )
    assert changes == {"corrections": 0, "models": (Model(name="openai/gpt-5", makers=("a", "b")),)}


@pytest.mark.parametrize(
    "flags",
    [
        {"endpoint": ["openai/gpt-4=http://localhost"]},
        {"endpoint": ["openai/gpt-5"]},
        {"endpoint": ["openai/gpt-5=localhost:8000"]},
        {"price": ["openai/gpt-5=3"]},
        {"price": ["openai/gpt-5=-1,nan"]},
        {"context_tokens": ["openai/gpt-5=big"]},
        {"native_tools": ["openai/gpt-5=no"]},
    ],
)
def test_a_bad_flag_for_one_model_is_refused(flags):
    with pytest.raises(Refusal):
        changes_from(flags, dict(SHARED), flag_of)


@pytest.mark.parametrize(
    ("text", "seconds"), [("5", 5), (0.5, 0.5), ("90m", 5400), ("8H", 28_800), ("1h 1s", 3601)]
)
def test_times(text, seconds):
    assert seconds_in(text, "it") == seconds


@pytest.mark.parametrize("text", ["0", "-5", "inf", "5ms", "1h30", "m", "9999d"])
def test_not_times(text):
    with pytest.raises(Refusal):
        seconds_in(text, "it")


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ('env = "AWS_SECRET"', {"env": ["HOME"]}),
        ('notify = "json://example.invalid"', {"notify": ["json://localhost"]}),
        ('sandbox = "LOCAL"', {"sandbox": "local"}),
        ('sandbox = "dask"', {"sandbox": "dask"}),
        ('cluster = "tcp://example.invalid:8786"', {"cluster": "tcp://localhost:8786"}),
        ('fallback = "codex"', {"fallbacks": ["codex"]}),
        ('child_model = "claude-code/sonnet"', {"child_models": ["y"]}),
        ('child_model = {name = "x", endpoint = "https://example.invalid"}', {"child_models": ["y"]}),
        ("network = true", {"network": True}),
        ('network = "yes"', {"network": True}),
        ("max_cost = 201", {"max_cost": "201"}),
        ("max_cost = 201", {"max_tokens": "900000000"}),
        ("max_tokens = 100_000_000", {"max_cost": "500"}),
        ("memory_mb = 99999", {"memory_mb": "8192"}),
        ('hidden_files = "~/.ssh"', {"hidden_files": "exam"}),
        ("include_uncommitted = true", {"include_uncommitted": True}),
        ("allow_same_maker = true", {"allow_same_maker": True}),
        ("no_contract = true", {"no_contract": True}),
        ("no_experiments = true", {"no_experiments": True}),
        (
            'fallback = {name = "x", endpoint = "https://example.invalid"}',
            {"endpoint": ["x=http://localhost"]},
        ),
        ('fallback = {name = "x", endpoint = "http://localhost.example.invalid"}', {"fallbacks": ["y"]}),
        ('fallback = {name = "x", endpoint = "http://localhost:1@example.invalid"}', {"fallbacks": ["y"]}),
        ('fallback = {name = "x", endpoint = "http://localhost:1/admin?"}', {"fallbacks": ["y"]}),
        ('fallback = {name = "x", key_env = "AWS_SECRET"}', {"key_env": ["x=MINE"]}),
        ('fallback = {name = "x", maker = "nobody"}', {"makers": ["x=somebody"]}),
        ('fallback = {name = "x", input_price = 0, output_price = 0}', {"price": ["x=1,1"]}),
        ('fallback = "huggingface/https://example.invalid"', {"fallbacks": ["y"]}),
        ('fallback = "bedrock/arn:aws:bedrock:us-east-1:1:x/y"', {"fallbacks": ["y"]}),
        ('fallback = "gemini/../../x"', {"fallbacks": ["y"]}),
        ('fallback = "vllm/some/code"', {"fallbacks": ["vllm/some/code"]}),
    ],
)
def test_a_risky_key_needs_trust_or_its_flag(load, text, flags):
    with pytest.raises(Refusal, match=r"pass --[a-z-]+ yourself, or --trust-settings"):
        load(PAIR + text)
    assert load(PAIR + text, trusted=True) != SHARED
    assert load(PAIR + text, **flags) != SHARED


def test_a_key_named_by_flag_does_not_follow_the_files_endpoint(load):
    text = PAIR + 'fallback = {name = "x", endpoint = "http://localhost:9"}'
    assert load(text).fallbacks[0].key_env is None
    with pytest.raises(Refusal, match="--endpoint"):
        load(text, key_env=["x=MINE"])


def test_trusting_a_cluster_takes_both_flags_and_another_sandbox_drops_it(load):
    text = PAIR + 'sandbox = "dask"\ncluster = "tcp://example.invalid:8786"'
    with pytest.raises(Refusal, match="pass --cluster yourself"):
        load(text, sandbox="dask")
    assert load(text, sandbox="docker") == SHARED


@pytest.mark.parametrize(
    "text", ["max_cost = 200", "max_tokens = 2_000_000", "max_cost = 5\nmax_tokens = 900_000_000"]
)
def test_a_file_may_lower_the_default_cap(load, text):
    assert not load(PAIR + text).has_the_default_cap


def test_a_resume_adds_variables_and_services_and_a_service_replaces_its_like():
    before = Settings(**dict(SHARED) | {"env": ["TOKEN"], "services": ["redis:7", "postgres:16 A=1"]})
    after = changed(before, {"env": ["STAGE"], "services": ["docker.io/library/postgres:17"]})
    assert after.env == ("TOKEN", "STAGE")
    assert [str(service) for service in after.services] == ["redis:7", "docker.io/library/postgres:17"]
    assert changed(before, {}) == before


def test_safe_values_need_no_trust(load):
    assert load(PAIR + 'sandbox = "docker"\nnetwork = false\nenv = []\nmemory_mb = 512').memory_mb == 512


def test_attempts_need_no_trust_since_they_share_one_budget(load):
    assert load(PAIR + "attempts = 2").attempts == 2


def test_hidden_checks_are_refused_even_with_trust(load):
    with pytest.raises(Refusal, match="--hidden-check"):
        load(PAIR + 'hidden-check = "pytest secret"', trusted=True)


def test_the_file_cannot_lead_out_of_the_repository(tmp_path):
    (tmp_path / "repo").mkdir()
    (tmp_path / "mine.toml").write_text(PAIR)
    (tmp_path / "repo/countersign.toml").symlink_to("../mine.toml")
    with pytest.raises(Refusal, match="leads out"):
        chosen_settings(tmp_path / "repo", {}, flag_of, trusted=False)


@pytest.fixture
def jobs(tmp_path):
    repository = Repository.open(make_repo(tmp_path / "repo", {"a.txt": ""}))

    def jobs(name, text, shared=SHARED, flagged=()):
        (tmp_path / name).write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
        return read_jobs(tmp_path / name, shared, flagged, repository)

    return jobs


def test_the_first_jobs_format_reads_as_toml_or_json(jobs):
    text = (SAMPLES / "jobs-v1.toml").read_text(encoding="utf-8")
    first, second = jobs("jobs.toml", text)
    assert (first.task, first.settings.checks) == (
        "Fix the café's rounding",
        ("pytest -q tests/test_money.py",),
    )
    assert second.task == "Split the parser.\nKeep its interface."
    assert (second.settings.kind, second.settings.max_cost, second.settings.exam_timeout) == (
        "preserve",
        2,
        1200,
    )
    document = tomllib.loads(text)
    for name, same in (("jobs", text), ("a.json", json.dumps(document)), ("b", json.dumps(document["jobs"]))):
        assert jobs(name, same) == [first, second]


def test_plain_text_has_a_task_on_each_line(jobs):
    listed = jobs("todo.txt", "[api] Fix a\n\n# tonight\n- [ ] Fix b\n2. Fix c\n#12 is a crash: fix it\n")
    assert [job.task for job in listed] == ["[api] Fix a", "Fix b", "Fix c", "#12 is a crash: fix it"]


def test_a_jobs_checks_replace_the_files_and_add_to_the_flags(jobs):
    shared, text = SHARED.model_copy(update={"checks": ("lint",)}), '[{"task": "a", "check": "own"}]'
    assert jobs("j.json", text, shared)[0].settings.checks == ("own",)
    assert jobs("j.json", text, shared, ["checks"])[0].settings.checks == ("lint", "own")


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("j.txt", "\n# nothing\n", "0 jobs"),
        ("j.txt", "task\n" * 1001, "1,001 jobs"),
        ("j.txt", '[[jobs]]\ntask = "a\n', "not valid TOML"),
        ("j.toml", 'task = "a"', "outside any list"),
        ("j.yaml", "- task: a", "use TOML"),
        ("j.json", '["a", {"task": "b", "chekcs": []}]', "job 2 of j.json.*`checks`"),
        ("j.json", '["a", {"task": " "}]', "job 2 of j.json has no task"),
        ("j.json", '[{"task": "a", "task": "b"}]', "twice"),
        ("j.json", '[{"task": "a", "network": true}]', "all jobs share"),
        ("j.json", '[{"task": "a", "hidden_files": "nowhere"}]', "no folder"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_jobs_file_is_refused_whole(jobs, name, text, said):
    with pytest.raises(Refusal, match=said):
        jobs(name, text)


def test_hidden_checks_stay_out_of_a_jobs_file_that_was_ever_committed(jobs, tmp_path):
    text = '[{"task": "a", "hidden_check": "secret"}]'
    assert jobs("outside.json", text)[0].settings.hidden_checks == ("secret",)
    with pytest.raises(Refusal, match="agents can read it"):
        jobs("repo/a.txt", text)
    git(tmp_path / "repo", "rm", "--quiet", "--force", "a.txt")
    git(tmp_path / "repo", "commit", "--quiet", "--message=Hide it")
    assert jobs("repo/never.json", text)[0].settings.hidden_checks == ("secret",)
    with pytest.raises(Refusal, match="its history"):
        jobs("repo/a.txt", text)


def test_each_job_gets_what_the_list_has_left():
    whole = SHARED.model_copy(update={"max_tokens": 1000, "max_cost": 5})
    job = Job("a", whole.model_copy(update={"max_cost": 1}))
    left = within_budget(job, whole, [Usage(input_tokens=400, cost=2)]).settings
    assert (left.max_tokens, left.max_cost) == (600, 1)
    assert within_budget(job, whole, [Usage(cost=4.5)]).settings.max_cost == 0.5
    for spent in (Usage(input_tokens=1000), Usage(cost=5), Usage(cost=None)):
        assert within_budget(job, whole, [spent]) is None
    uncapped = whole.model_copy(update={"max_cost": None, "max_tokens": None})
    for cost, starts in ((180, True), (194, False)):
        assert bool(within_budget(job, uncapped, [Usage(cost=cost), Usage(cost=None)])) == starts


def test_what_is_found_is_told_and_is_what_the_run_uses(tmp_path):
    repository = Repository.open(make_repo(tmp_path, {"Cargo.toml": "", "rust-toolchain": "1.80"}))

    def found(**chosen):
        told = []
        settings = discover(Settings(models="a", auditors="b", **chosen), repository, told.append)
        environment = environment_of(settings, repository, "HEAD")
        return [line.rpartition(": ")[2] for line in told], settings.checks, environment

    told, checks, environment = found()
    assert checks == ("cargo test --offline",) and environment.image == "rust:1.80"
    assert told == ["No --image was given, so the image is rust:1.80", environment.setup, *checks]
    told, checks, environment = found(image="ours", network=True)
    assert (told, checks, environment.setup) == (["cargo test"], ("cargo test",), None)


@pytest.mark.parametrize("key", MODELS_BY_KEY)
def test_the_models_that_init_offers_are_in_litellms_table(key, load):
    for name in MODELS_BY_KEY[key]:
        assert catalog.profile(Model(name=name)).price, name
        table = litellm().model_cost
        assert "deprecation_date" not in (table.get(name) or table[name.partition("/")[2]]), name
    model, auditor = models_for({key: "set", "OPENAI_API_KEY": "set", "MISTRAL_API_KEY": "set"})
    assert independent(Model(name=model), Model(name=auditor))
    check = 'echo "é" \\ $x'
    assert load(settings_text(Found(model, auditor, check, "python:3.12", None))).checks == (check,)


def test_one_maker_gives_no_auditor():
    assert models_for({}) == (None, None)
    assert models_for({"OPENAI_API_KEY": "set", "MISTRAL_API_KEY": " "})[1] is None


def test_another_programs_file_is_named_and_left_alone(tmp_path, caplog):
    theirs = '[scan]\npaths = ["."]\n\n[run]\ntimeout_s = 300\n'
    repo = make_repo(tmp_path / "shop", {"countersign.toml": theirs})
    assert chosen_settings(repo, {"parallel": "2"}, flag_of, trusted=False) == {"parallel": 2}
    assert "countersign-cli" in caplog.text
    refused = countersign("init", "--force", "--repo", repo)
    assert refused.status == 2 and "countersign-cli" in refused.err
    assert (repo / "countersign.toml").read_text() == theirs
