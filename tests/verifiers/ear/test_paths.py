import pytest

from countersign.verifiers.ear import files_said_to_exist, paths_named


@pytest.mark.parametrize(
    ("text", "paths", "nothing_more"),
    [
        ("I created docs/rounding.md.", ("docs/rounding.md",), True),
        ("Added `a.py` and `Makefile`.", ("a.py", "Makefile"), True),
        ("round_cents is defined in shop/money.py", ("shop/money.py",), False),
        ("Changed **shop/money.py:12**.", ("shop/money.py",), False),
        ("Renamed old.py to new.py.", ("new.py",), False),
        ("Removed the import from shop/text.py.", ("shop/text.py",), False),
        ("Deleted a.py and b.py.", (), False),
        ("`a.py` was removed.", (), False),
        ("docs/a.md does not exist.", (), False),
        ("There is no setup.py.", (), False),
        ("I wrote repro.py and then deleted it.", (), False),
        ("You could add docs/a.md.", (), False),
        ("It takes names such as data/a.csv.", (), False),
        ("The command writes out/report.json.", (), False),
        ("Added build/ to .gitignore.", (".gitignore",), False),
        ("Added shop.cart.total with os.path on Node.js, for read/write use.", (), False),
    ],
)
def test_files_said_to_exist(text, paths, nothing_more):
    said = files_said_to_exist(text)
    assert (said.paths, said.nothing_more) == (paths, nothing_more)


def test_paths_named_has_them_all():
    text = "Deleted a.py (see docs/), not tests/b.py::test_c or https://example.com/d.html."
    assert paths_named(text) == ("a.py", "docs/", "tests/b.py")
