"""A plan's file holds any script as it runs, and says what is wrong with an edit."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from countersign.orchestrator.config.plans import Plan
from countersign.sandboxes.refusal import Refusal
from countersign.verifiers.records.requirements import Contract, Requirement

SAMPLE = (Path(__file__).parents[1] / "samples" / "plan-v1.toml").read_text()
PIECES = [
    "'",
    "'''",
    '"""',
    "\\",
    "\n",
    "\r\n",
    "\t",
    "\x1b",
    "é",
    " a ",
    "# b",
    "[[requirements]]",
    "\u2028",
]


def read(folder, text):
    (folder / "plan.toml").write_text(text, newline="")
    return Plan.read(folder / "plan.toml")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_any_text_comes_back_as_it_was(tmp_path_factory, middle):
    text = f"Do {middle} it"
    requirements = (
        Requirement(id="q1", text=text, command=text),
        Requirement(id="q2", text=text, review=text),
    )
    written = Plan(text, Contract(requirements=requirements, unquoted=(text,))).as_text()
    plan = read(tmp_path_factory.mktemp("plan"), written)
    assert plan.task == text
    assert (
        plan.contract.requirements[0] == requirements[0] and plan.contract.requirements[1].author == "auditor"
    )


def test_the_first_version_opens_and_is_written_again_as_it_was(tmp_path):
    plan = read(tmp_path, SAMPLE)
    assert plan.as_text() == SAMPLE and plan.contract.unquoted == ("It bit us twice last year.",)


@pytest.mark.parametrize(
    ("old", "new", "authors"),
    [
        ("\n", "  \r\n", ["auditor"] * 3),
        ("2.68", "2.69", ["user", "auditor", "auditor"]),
        ("text = 'Keep it readable.'", "text = 'Keep it short.'", ["auditor", "auditor", "user"]),
        ("guard = true", "strike = true", ["auditor"] * 2),
    ],
)
def test_an_entry_that_was_changed_is_the_users(tmp_path, old, new, authors):
    assert [one.author for one in read(tmp_path, SAMPLE.replace(old, new)).contract.requirements] == authors


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (
            "guard = true\n",
            "gaurd = true\n",
            r'requirement 2 of plan.toml \("Leave slug.*nearest known one is `guard`',
        ),
        ("guard = true\n", "guard = 'maybe'\n", "`guard` in requirement 2"),
        ("guard = true\n", "review = 'Taste.'\n", "requirement 2 .* both"),
        ("text = 'Keep it readable.'", "", "`text` in requirement 3 of plan.toml is missing"),
        ("text = 'Keep it readable.'", "text = “Keep it”", r"at line \d+.*straight quotes"),
        ("- Round halves up.", "- Round halves down.", "requirement 1 .* no longer quotes the task"),
        ("countersign_plan = 1", "countersign_plan = 2", "upgrade"),
        ("countersign_plan = 1", "", "is not a plan"),
    ],
)
def test_a_slip_is_named(tmp_path, old, new, cause):
    with pytest.raises(Refusal, match=cause):
        read(tmp_path, SAMPLE.replace(old, new))
