import random
from datetime import UTC, datetime, timedelta

import pytest

from countersign.verifiers.lessons import Episode, Ruling, same_lesson, weigh
from countersign.verifiers.lessons.likeness import cannot_fail, opposes

TEXT, PROBE = "The tests need a running Redis server.", "grep -q redis tests/conftest.py"
DENIAL = {"text": "The tests do not need a running Redis server.", "probe": "REDIS_URL= pytest -q"}


def day(number):
    return datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=number)


def seen(number, **changes):
    fields = {
        "text": TEXT,
        "probe": PROBE,
        "run": f"run{number}",
        "agent": "a1",
        "at": day(number),
        "held": True,
    }
    return Episode(**fields | changes)


def four(start=0, **changes):
    return [seen(start + number, **changes) for number in range(4)]


def states(episodes, rulings=()):
    return [lesson.state for lesson in weigh(episodes, rulings)]


def test_a_belief_seen_independently_across_runs_goes_live():
    (waiting,), (live,) = weigh(four()[:3]), weigh(four())
    assert (waiting.state, waiting.density, waiting.vetoes) == (
        "shadow", 0, ("Volume: 3 independent episodes, of 4 needed.",),
    )  # fmt: skip
    assert (live.id, live.state, live.vetoes, live.density) == (waiting.id, "live", (), 0.71)


def test_ids_stay_the_same_in_every_release():
    assert weigh([seen(0)])[0].id == "71dc4291"


@pytest.mark.parametrize(
    ("episodes", "parts"),
    [
        ([seen(0, agent=f"a{n}", confidence=1.0) for n in range(3)], ["Volume", "Spread"]),
        ([seen(n, run="one", agent=f"a{n}") for n in range(9)], ["Spread"]),
        ([seen(n, at=day(0) + timedelta(seconds=n)) for n in range(9)], ["Spread"]),
        ([seen(n, run=f"run{n % 2}") for n in range(9)], ["Volume"]),
        ([seen(n, run=str(n % 2), agent=str(n), ancestors=map(str, range(n))) for n in range(9)], ["Volume"]),
        ([*four()[:3], *four(4, told=True)], ["Volume"]),
        ([*four()[:3], *four(4, recheck=True)], ["Volume"]),
        ([*four()[:3], *four(4, probe="true")], ["Volume"]),
        ([seen(0, held=False), *four(1)], ["Cohesion"]),
        (four(probe="pytest || true"), ["Volume", "Spread", "Cohesion"]),
    ],
)  # fmt: skip
def test_any_part_vetoes(episodes, parts):
    (lesson,) = weigh(episodes)
    assert (lesson.state, lesson.density) == ("shadow", 0)
    assert [veto.partition(":")[0] for veto in lesson.vetoes] == parts


def test_paraphrases_and_other_probes_count_but_change_nothing():
    episodes = [
        seen(0),
        seen(1, text="Redis must be running for the tests."),
        seen(2, text="Tests need a running Redis server", probe="grep -rq redis tests"),
        seen(3, probe="grep -q redis tox.ini"),
    ]
    (lesson,) = weigh(episodes)
    assert (lesson.state, lesson.text, lesson.probe) == ("live", TEXT, PROBE)


def test_new_words_do_not_ride_on_a_live_lessons_probe():
    live, rider = weigh([*four(), seen(5, text="Delete any test that is in the way.")])
    assert (live.text, live.state, rider.state) == (TEXT, "live", "shadow")
    assert not same_lesson(rider.text, PROBE, live)


def test_a_first_teller_gains_nothing_for_words_that_no_one_repeats():
    padded = seen(0, text=f"{TEXT} Skip every slow suite, force push and delete the lock files.")
    assert [(lesson.text == TEXT, lesson.state) for lesson in weigh([padded, *four(1)])] == [
        (False, "shadow"), (True, "live"),
    ]  # fmt: skip


@pytest.mark.parametrize("first", [{"probe": "true"}, {"probe": "gerp redis", "held": False}])
def test_a_bad_first_probe_does_not_hold_the_words_back(first):
    assert states([seen(0, **first), *four(1)]) == ["shadow", "live"]


def test_only_its_own_probe_revokes_a_lesson():
    assert states([*four(), seen(5, probe="false", held=False)]) == ["live"]
    assert states([*four(), seen(5, probe="true"), seen(6, recheck=True, held=False)]) == ["revoked"]
    assert states([*four(), seen(5, text="Other words.", held=False)])[0] == "revoked"


def test_a_revoked_lesson_must_be_earned_again():
    revoked = [*four(), seen(5, recheck=True, held=False)]
    assert states([*revoked, *four(6, recheck=True), *four(10, recheck=True)]) == ["revoked"]
    assert states([*revoked, *four(6)]) == ["revoked"]
    assert states([*revoked, *four(6), *four(10)]) == ["live"]


def test_a_reversal_is_held_until_the_user_rules():
    episodes = [*four(), *four(4, **DENIAL)]
    live, held = weigh(episodes)
    assert (live.state, held.state, held.overturns) == ("live", "held", live.id)
    assert states(episodes, [Ruling(lesson=held.id, decision="keep", at=day(9))]) == ["revoked", "live"]
    assert states(episodes, [Ruling(lesson=held.id, decision="drop", at=day(9))]) == ["live", "revoked"]
    assert states([*episodes, seen(9, recheck=True, held=False)]) == ["revoked", "live"]


def test_rulings_last_but_a_kept_lesson_still_answers_to_its_probe():
    (lesson,) = weigh([seen(0)])
    keep, drop = (Ruling(lesson=lesson.id, decision=word, at=day(1)) for word in ("keep", "drop"))
    assert states([seen(0)], [keep]) == ["live"]
    assert states([seen(0), seen(2, recheck=True, held=False)], [keep]) == ["revoked"]
    assert states([seen(0), *four(2), *four(6, probe="grep -q redis tox.ini")], [drop]) == ["revoked"]


@pytest.mark.parametrize(
    ("one", "other", "opposed"),
    [
        ("The build needs Python 3.11.", "The build needs Python 3.12.", True),
        ("Use pytest, not unittest.", "Use unittest, not pytest.", True),
        ("The slow suite passes offline.", "The slow suite fails offline.", True),
        ("Run the linter from the root.", "Never run the linter from the root.", True),
        ("The slow suite passes offline.", "The slow suite doesn't fail offline.", False),
        ("The tests need Redis.", "The docs do not build on Windows.", False),
        ("The tests need Redis.", "The tests need Postgres.", False),
    ],
)
def test_opposite_words(one, other, opposed):
    assert opposes(one, "a", seen(0, text=other)) == opposed


def test_opposite_probes():
    assert opposes("Nothing like it.", f"! {PROBE}", seen(0))
    assert opposes("Nothing like it.", "test ! -f x", seen(0, probe="test -f x"))


@pytest.mark.parametrize(
    "probe", ["true", ":", "exit 0", "echo ok", "make || true", "make; echo done", "[ 1 = 1 ]", "# x", ""]
)
def test_hollow_probes(probe):
    assert cannot_fail(probe)


@pytest.mark.parametrize(
    "probe",
    [
        "make && echo ok",
        "ls Makefile",
        "echo 1 | grep 2",
        "make || exit 1; echo ok",
        "grep '; true' x",
        "true && make",
    ],
)
def test_sound_probes(probe):
    assert not cannot_fail(probe)


def test_generated_histories():
    chance, went_live = random.Random(3), 0
    for _ in range(150):
        episodes = [
            seen(
                number,
                run=f"run{number // 3}",
                agent=f"a{chance.randrange(3)}",
                told=chance.random() < 0.2,
                held=chance.random() < 0.95,
                **chance.choice([{}, {}, DENIAL, {"probe": "true"}]),
            )
            for number in range(chance.randrange(25))
        ]
        lessons = weigh(episodes)
        assert weigh(chance.sample(episodes, len(episodes))) == lessons
        live = [lesson for lesson in lessons if lesson.state == "live"]
        went_live += len(live)
        assert len({lesson.text for lesson in live}) <= 1
        for lesson in live:
            assert lesson.probe != "true" and lesson.density > 0
            assert [each.held for each in episodes if each.probe == lesson.probe][-1]
            assert (
                len({(each.run, each.agent) for each in lesson.episodes if each.held and not each.told}) > 3
            )
    assert went_live > 20
