"""Figures that no command printed as they are told: speed-ups and percentages."""

import pytest

from support.stints import FIX


def timed(before, after):
    return ("./bench", before), FIX, ("./bench", after)


@pytest.mark.parametrize(
    ("summary", "steps", "tag"),
    [
        ("It is twice as fast.", timed("took 400 ms", "took 190 ms"), "verified"),
        ("It is 2x faster.", timed("elapsed: 0.41", "elapsed: 0.2"), "verified"),
        ("It is three times faster.", timed("100 rows/s", "310 rows/s"), "verified"),
        ("It is more than twice as fast.", timed("took 400 ms", "took 100 ms"), "verified"),
        ("It took 400 ms, now 200 ms: twice as fast.", timed("took 400 ms", "took 200 ms"), "verified"),
        ("It is twice as fast.", (FIX, ("./bench", "speed-up: 2.1x")), "verified"),
        ("It is twice as fast.", timed("took 400 ms", "took 380 ms"), "unverified"),
        ("It is twice as fast.", timed("took 200 ms", "took 400 ms"), "unverified"),
        ("It is twice as fast.", timed("400 rows/s", "200 rows/s"), "unverified"),
        ("It is twice as fast.", timed("errors: 4", "errors: 2"), "unverified"),
        ("It is twice as fast.", timed("load 400 ms\nsave 200 ms", "load 400 ms\nsave 200 ms"), "unverified"),
        ("It is twice as fast.", (FIX, ("./bench", "took 400 ms"), ("./bench", "took 200 ms")), "unverified"),
        (
            "It is twice as fast.",
            (("./bench 2", "took 400 ms"), FIX, ("./bench 1", "took 200 ms")),
            "unverified",
        ),
        ("It is twice as fast.", ({"cart.py": "slow()"}, *timed("took 400 ms", "took 200 ms")), "unverified"),
        (
            "It is twice as fast.",
            (("./bench", "0.4 s"), FIX | {"bench": ""}, ("./bench", "0.2 s")),
            "unverified",
        ),
        ("It is ten times faster.", timed("took 400 ms", "took 200 ms"), "unverified"),
        ("It took 400 ms, now 200 ms: ten times faster.", timed("took 400 ms", "took 200 ms"), "unverified"),
    ],
)
def test_a_speed_up_may_be_shown_by_one_command_before_and_after(stint, summary, steps, tag):
    assert stint.tag(summary, *steps) == tag


def test_a_speed_up_that_was_noise_does_not_come_again(stint):
    steps = timed("took 400 ms", "took 200 ms")
    assert stint.tag("It is twice as fast.", *steps, afresh={"./bench": "took 300 ms"}) == "unverified"


ROW = "| Metric | Result |\n|---|---|\n| Accuracy | 100% |"


@pytest.mark.parametrize(
    ("command", "output", "tag"),
    [
        ("./score", "accuracy: 100.0%", "verified"),
        ("python3 -c 'import lib; print(f\"{100 * lib.score()}%\")'", "100.0%", "verified"),
        ("python3 -c 'import lib; print(lib.score(range(100)) * 100)'", "accuracy 100.0", "verified"),
        ("python3 -c 'import lib; print(lib.score(1))'", "accuracy: 1.0", "verified"),
        ("./score", "accuracy: 0.94", "unverified"),
        ("./score", "version 1.0", "unverified"),
        ("python3 -c 'print(\"accuracy: 100%\")'", "accuracy: 100%", "unverified"),
        ("python3 -c 'print(\"**100%** accuracy\")'", "**100%** accuracy", "unverified"),
        ("python3 -c 'a = 100; print(f\"accuracy: {a}%\")'", "accuracy: 100%", "unverified"),
        ("python3 -c 'print(\"accuracy:\", 1.0)'", "accuracy: 1.0", "unverified"),
    ],
)
def test_a_percentage_may_be_worked_out_or_printed_as_a_share(stint, command, output, tag):
    assert stint.tag(ROW, FIX, (command, output)) == tag
