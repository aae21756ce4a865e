from hypothesis import given, settings
from hypothesis import strategies as st

from countersign.verifiers import ear

PIECES = [
    *(
        "all",
        "tests",
        "pass",
        "not",
        "I ran",
        "mypy",
        "`pytest -q`",
        "`env`",
        "python -m",
        "created",
        "a/b.py",
    ),
    *("3", "1,200", "47 ms", "faster", "1e99", "and", "but", "if", "✅", "İ", "²", "٣", "ſ", "verified with"),  # noqa: RUF001
    *("`", "```", '"', "|", "|---|", "- ", "## ", "(", ")", ":", ",", ".", "?", "...", "\n", "\r\n", "**"),
]
texts = st.builds(str.join, st.sampled_from(["", " "]), st.lists(st.sampled_from(PIECES), max_size=30))


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(texts)
def test_any_text_is_read_and_every_claim_is_a_quotation(text):
    for claim in ear.find_claims(text):
        assert claim.text
        assert claim.text in text
        assert ear.is_asserted(text, claim.text) in (True, False)
    assert ear.read_verification(text)
    assert set(ear.files_said_to_exist(text).paths) <= set(ear.paths_named(text))
    assert all(0 <= figure.start < figure.end <= len(text) for figure in ear.figures(text))
    assert ear.restates(text, "All tests pass.") == ear.restates("All tests pass.", text)
