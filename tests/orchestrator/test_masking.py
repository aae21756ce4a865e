from datetime import UTC, datetime

import pytest

from countersign.orchestrator.ledger.events import RunStarted
from countersign.orchestrator.ledger.state import RunState
from countersign.orchestrator.masking import fingerprint, masker, scrubber
from countersign.orchestrator.settings import Settings

RANDOM = "a1B2c3D4" * 5


def state_with(**values):
    settings = Settings(models="a", auditors="b", env=tuple(values))
    secrets = tuple(map(fingerprint, values.values()))
    started = RunStarted(
        run="r", task="t", settings=settings, base="", sandbox="", environment="", secrets=secrets
    )
    return RunState(started, datetime.now(UTC))


@pytest.mark.parametrize(
    "value", ["hunter2", "p@ss (w0rd)", "a much longer phrase", "clé secrète très longue"]
)
def test_a_value_is_masked(value):
    assert masker(state_with(A=value))(f"{value}, or '{value}'") == "[masked], or '[masked]'"


def test_overlapping_values_and_lines():
    mask = masker(state_with(A="first-half-of-it", B="half-of-it-and-more", C="line one\nline two"))
    assert mask("xfirst-half-of-it-and-morex") == "x[masked]x"
    assert mask("a line one\nline two b") == "a [masked]\n[masked] b"


def test_a_fingerprint_holds_little_of_a_long_value_and_none_of_a_short_one():
    assert [fingerprint(RANDOM[:size]).start for size in (6, 11, 12, 40)] == ["", "", "a1", "a1B2"]
    assert fingerprint("1234") == fingerprint("true") and fingerprint(RANDOM) != fingerprint(RANDOM)


def test_a_very_short_value_is_masked_only_after_its_name():
    assert masker(state_with(PIN="1"))("PIN=1 SPIN=1 exit 1") == "PIN=[masked] SPIN=1 exit 1"


@pytest.mark.parametrize(
    "shape",
    ["sk-{}", "sk-ant-api03-{}", "ghp_{}", "AIza{}", "Bearer {}", "https://me:{}@host", '"api_key": "{}"',
     "MY_TOKEN={}", "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----"],
)  # fmt: skip
def test_what_is_shaped_like_a_key_is_masked(shape):
    assert "a1B2" not in masker(state_with())(f"before {shape.format(RANDOM)} after")


@pytest.mark.parametrize(
    "text",
    ["commit 0123456789abcdef0123456789abcdef01234567", "task-1234567890123456", "sk-learn-like-models-v",
     "token = read_token_from_the_v2_file(path)", "http://localhost:8000/a@b", "true, 1 passed"],
)  # fmt: skip
def test_ordinary_text_is_left_alone(text):
    assert masker(state_with(A="123456", B="true", C="1"))(text) == text


def test_a_colour_code_inside_a_key_does_not_hide_it():
    assert scrubber(state_with())(f"\x1b[31msk-\x1b[0m{RANDOM}") == "[masked]"
