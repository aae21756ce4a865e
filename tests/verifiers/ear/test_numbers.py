import pytest

from countersign.verifiers.ear import figures


@pytest.mark.parametrize(
    ("text", "value", "unit", "precision", "written"),
    [
        ("47 ms", 0.047, "seconds", 0.0005, 47),
        ("time:47ms.", 0.047, "seconds", 0.0005, 47),
        ("47 ms/call", 0.047, "seconds", 0.0005, 47),
        ("about 50 ms", 0.05, "seconds", 0.005, 50),
        ("real\t0m1.203s", 1.203, "seconds", 0.0005, 1.203),
        ("1.5 MiB", 1.5 * 2**20, "bytes", 0.05 * 2**20, 1.5),
        ("94.2%", 94.2, "percent", 0.05, 94.2),
        ("~3x", 3, "times", 0.5, 3),
        ("1,200 requests/s", 1200, "rate", 0.5, 1200),
        ("120 rows per minute", 2, "rate", 0.5 / 60, 120),
        ("250,000 prices", 250000, "none", 0.5, 250000),
        ("4k", 4000, "none", 500, 4),
        ("1e-3", 0.001, "none", 0.0005, 0.001),
        ("drift -0.25", -0.25, "none", 0.005, -0.25),
    ],
)
def test_one_figure(text, value, unit, precision, written):
    (figure,) = figures(text)
    assert figure.unit == unit
    assert (figure.value, figure.precision, figure.written) == pytest.approx((value, precision, written))


@pytest.mark.parametrize(
    "text",
    [
        "r7",
        "utf-8",
        "test_2",
        "v1.2",
        "3.11.2",
        "logs/12/a.txt",
        "a.py:40",
        "2024-05-01",
        "12:30:45",
        "3f2a9c1",
    ],
)
def test_digits_that_are_no_figure(text):
    assert figures(f"see {text}, then") == ()


def test_a_range_shares_its_unit_and_keeps_its_places():
    text = "from 90 to 45 ms"
    assert [(text[f.start : f.end], f.value) for f in figures(text)] == [("90", 0.09), ("45 ms", 0.045)]
