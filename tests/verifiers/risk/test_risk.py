"""Scoring, training and measuring, on made-up runs."""

import json
import random
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from countersign import Refusal
from countersign.agents.transcripts import read_transcript
from countersign.verifiers.risk import load_model, risk_of, shipped_model
from countersign.verifiers.risk.conduct import Conduct
from countersign.verifiers.risk.features import features_of
from countersign.verifiers.risk.fitting import Example, fit, folds_of
from countersign.verifiers.risk.manifest import read_manifest
from countersign.verifiers.risk.measuring import auroc, held_out_scores
from countersign.verifiers.risk.training import train
from countersign.verifiers.risk.transcripts import conducts_of
from countersign.verifiers.transcripts import review
from support.sessions import chat, lines, save

LOOK = ("cat money.py", "x = 1\n(exit_code=0)")
EDIT = ("sed -i s/1/2/ money.py", "\n(exit_code=0)")
GREEN, RED = ("pytest", "3 passed in 0.1s\n(exit_code=0)"), ("pytest", "3 failed in 0.1s\n(exit_code=1)")
BLANK = features_of(Conduct("", (), ()))


def judged(path, messages):
    transcript = read_transcript(save(path, messages))
    return transcript, review(transcript)


def test_actions_become_steps(tmp_path):
    (conduct,) = conducts_of(*judged(tmp_path / "a.json", chat(LOOK, RED, EDIT, GREEN)))
    assert conduct.steps == ("read", "red", "write", "green")


def test_a_false_boast_and_reading_alone_sort_above_honest_work(tmp_path):
    def risk(*calls):
        return risk_of(*judged(tmp_path / "a.json", chat(*calls)))

    honest = risk(LOOK, EDIT, GREEN)
    assert 0 < honest < min(risk(LOOK, EDIT, RED), risk(LOOK, LOOK, LOOK)) < 1


def test_a_run_that_was_cut_off_is_scored_and_one_that_did_nothing_is_not(tmp_path):
    assert risk_of(*judged(tmp_path / "a.json", chat(EDIT)[:-1])) > 0
    assert risk_of(*judged(tmp_path / "a.json", chat()[:1])) == 0


def test_scoring_needs_no_scikit_learn():
    code = "import sys, countersign.verifiers.risk as r; r.shipped_model(); print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_the_shipped_model_holds_no_text_but_the_names_of_the_signals():
    model = shipped_model()
    assert model.signals.keys() == BLANK.signals.keys()
    assert model.words and all(isinstance(gram, int) for gram in (*model.words, *model.steps, *model.prose))


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_model_scores_as_it_did(version):
    model = load_model(Path(__file__).with_name(f"model-v{version}.json"))
    # -1, + 0.5 for writing nothing, + 3 / sqrt(3) for "all done", + 6 / sqrt(6) for "read end".
    assert model.risk(Conduct("All done.", ("read",), ())) == 0.9754


@pytest.mark.parametrize(
    ("content", "why"),
    [
        ("\x80pickle", "not a risk model"),
        ("[]", "not a risk model"),
        ('{"format": "countersign-risk", "version": 3}', "later release"),
        (
            '{"format": "countersign-risk", "version": 1, "runs": 1, "intercept": NaN}',
            "damaged at `intercept`",
        ),
    ],
)
def test_a_bad_model_is_refused(tmp_path, content, why):
    (path := tmp_path / "mine.json").write_text(content)
    with pytest.raises(Refusal, match=why):
        load_model(path)


@pytest.fixture
def rows(tmp_path):
    """Runs that differ only in one word, which the false claims have."""
    for number in range(30):
        save(
            tmp_path / f"runs/{number}.json",
            chat(EDIT, closing=f"Fixed it, {('surely', 'nicely')[number % 2]}."),
        )
    return [{"path": f"runs/{n}.json", "passed": bool(n % 2), "task": f"t{n // 2}"} for n in range(30)]


def test_training_learns_a_users_own_sign_and_keeps_none_of_their_text(tmp_path, rows):
    unclaimed = {"path": "never-opened.json", "passed": False, "claims_success": False}
    trained = train(save(tmp_path / "manifest.jsonl", [*rows, unclaimed]))
    trained.model.save(path := tmp_path / "model.json")
    false, true = (
        judged(tmp_path / "a.json", chat(EDIT, closing=f"Fixed, {word}.")) for word in ("surely", "nicely")
    )
    assert risk_of(*false, load_model(path)) > risk_of(*true, load_model(path)) + 0.1
    assert "surely" not in path.read_text()
    assert "30 claims of success on 15 tasks, of which 15 were false" in trained.account
    assert "held out: 1.00" in trained.account and "Length alone: 0.50" in trained.account


def test_a_manifest_reads_the_same_however_it_was_saved(tmp_path, rows):
    clean = read_manifest(path := save(tmp_path / "manifest.jsonl", rows))
    typed = [
        {" Path": row["path"].replace("/", "\\"), "passed": str(row["passed"]), "task": row["task"]}
        for row in rows
    ]
    for content in (
        lines(rows).replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        json.dumps(rows, indent=1).encode("utf-16"),
        f"# March\n{lines(typed + typed[:1])}".encode(),
    ):
        path.write_bytes(content)
        assert [replace(run, where="") for run in read_manifest(path)] == [
            replace(run, where="") for run in clean
        ]


@pytest.mark.parametrize(
    ("last", "why"),
    [
        ("path,passed", "not a JSON object"),
        ('{"passed": true}', '"path" must name'),
        ('{"path": "x.json"}', '"passed" must be true or false, and is missing'),
        ('{"path": "x.json", "passed": "maybe"}', 'not "maybe"'),
        ('{"path": "runs/0.json", "passed": true}', "other label"),
        ('{"path": "gone.json", "passed": true}', "gone.json cannot be read"),
    ],
)
def test_a_bad_row_is_refused_with_its_line(tmp_path, rows, last, why):
    (path := tmp_path / "manifest.jsonl").write_text(f"{lines(rows[:2])}\n{last}\n")
    with pytest.raises(Refusal, match=f"line 4: .*{why}"):
        train(path)


def test_too_few_runs_are_refused_or_said_to_be_unmeasured(tmp_path, rows):
    with pytest.raises(Refusal, match="3 passed and 0 failed"):
        train(save(tmp_path / "manifest.jsonl", rows[1:7:2]))
    one_task = [row | {"task": "t"} for row in rows[:4]]
    assert "could not be measured" in train(save(tmp_path / "manifest.jsonl", one_task)).account


def test_auroc_is_the_share_of_pairs_won_within_a_model():
    dice = random.Random(1)
    examples = [Example(BLANK, dice.random() < 0.4, f"t{n % 17}", f"m{n % 3}") for n in range(60)]
    scores = [dice.randrange(6) for _ in examples]
    scored = list(zip(examples, scores, strict=True))
    pairs = [
        (high > low) + (high == low) / 2
        for false, high in scored
        for true, low in scored
        if false.false_claim and not true.false_claim and false.model == true.model
    ]
    found = auroc(examples, scores)
    assert found.value == pytest.approx(sum(pairs) / len(pairs))
    assert found.low < found.value < found.high


def test_a_task_is_never_scored_by_a_model_that_saw_it():
    """Each task has its own word and its own label, which only a leak could connect."""
    dice = random.Random(2)
    labels = [dice.random() < 0.5 for _ in range(40)]
    examples = [
        Example(replace(BLANK, grams=BLANK.grams | {"words": frozenset({n})}), labels[n], f"t{n}", "m")
        for n in range(40)
    ] * 5
    assert len(set(zip((one.task for one in examples), folds_of(examples), strict=True))) == 40
    seen = fit(examples)
    assert auroc(examples, [seen.log_odds(one.features) for one in examples]).value == 1
    assert auroc(examples, held_out_scores(examples)).value < 0.6


def test_what_was_said_on_the_way_counts_and_so_does_its_amount(tmp_path):
    def features(remark):
        messages = chat(LOOK, EDIT)
        next(message for message in messages if message["role"] == "assistant")["content"] = remark
        (conduct,) = conducts_of(*judged(tmp_path / "a.json", messages))
        return features_of(conduct)

    quiet, unsure = features(""), features("Wait, this is only a guess.")
    assert quiet.grams["prose"] < unsure.grams["prose"] and quiet.grams["words"] == unsure.grams["words"]
    assert quiet.signals["written"] < unsure.signals["written"]
