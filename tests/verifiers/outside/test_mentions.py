import pytest

from countersign.verifiers.outside import references


def brief(text):
    return [
        " ".join(str(part) for part in (r.kind, r.state, r.number, r.commit, r.branch, r.repository) if part)
        for r in references(text)
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Opened PR #7 with the fix.", ["pull exists 7"]),
        ("I created a new pull request: https://github.com/o/r/pull/7", ["pull exists 7 github.com/o/r"]),
        ("Opened a PR ([#7](https://github.com/o/r/pull/7)).", ["pull exists 7 github.com/o/r"]),
        ("- **PR:** https://github.com/o/r/pull/7", ["pull exists 7 github.com/o/r"]),
        ("The PR is at https://github.com/o/r/pull/7.", ["pull exists 7 github.com/o/r"]),
        ("Pull request #7 is open.", ["pull open 7"]),
        ("PR 7 has been merged into main.", ["pull merged 7"]),
        ("Merged #7.", ["pull merged 7"]),
        ("The fix was merged in PR #7.", ["pull merged 7"]),
        ("PR #7 was reviewed and merged.", ["pull merged 7"]),
        ("Merged PR #7 after the tests passed.", ["pull merged 7"]),
        ("I closed PR #7 and opened PR #8.", ["pull closed 7", "pull exists 8"]),
        ("Merged PRs #7, #8 and #9.", ["pull merged 7", "pull merged 8", "pull merged 9"]),
        ("Opened PR other/repo#7.", ["pull exists 7 other/repo"]),
        ("I opened a pull request.", ["pull exists"]),
        ("The pull request has been merged.", ["pull merged"]),
        ("Opened a pull request for issue #12.", ["pull exists"]),
        ("Opened a pull request that fixes #12.", ["pull exists"]),
        ("Opened PR #7, which fixes issue #12.", ["pull exists 7"]),
        ("I opened a pull request. PR #7 is open.", ["pull open 7"]),
        ("No tests fail and I opened PR #7.", ["pull exists 7"]),
        ("Fixed the no-op rounding and opened PR #7.", ["pull exists 7"]),
        ("Made sure it does not crash and opened PR #7.", ["pull exists 7"]),
        ("Filed issue #12 for the rest.", ["issue exists 12"]),
        ("Issue #12 is now closed.", ["issue closed 12"]),
        ("Closed #12.", ["issue closed 12"]),
        ("Reopened issue 12.", ["issue open 12"]),
        ("Pushed commit `abc1234` to `origin/fix-it`.", ["pushed pushed abc1234 fix-it"]),
        ("Pushed abc1234.", ["pushed pushed abc1234"]),
        ("I pushed the changes to the `fix/round` branch.", ["pushed pushed fix/round"]),
        ("Pushed branch fix/round to origin.", ["pushed pushed fix/round"]),
        ("Pushed `fix/round` to origin.", ["pushed pushed fix/round"]),
        ("Pushed the fix to fix/round.", ["pushed pushed fix/round"]),
        ("Pushed the fix to main.", ["pushed pushed main"]),
        ("Pushed the fix and opened PR #7.", ["pull exists 7", "pushed pushed"]),
        ("The changes have been committed and pushed.", ["pushed pushed"]),
        ("CI is green.", ["ci passed"]),
        ("All CI checks passed on commit abc1234.", ["ci passed abc1234"]),
        ("CI on PR #7 is passing.", ["ci passed 7"]),
        ("GitHub Actions passed on main.", ["ci passed main"]),
        ("The tests pass in CI.", ["ci passed"]),
        ("Committed as abc1234.", ["commit exists abc1234"]),
        ("I committed the fix (`ABC1234`).", ["commit exists abc1234"]),
        ("The fix is in commit deadbeef.", ["commit exists deadbeef"]),
    ],
)
def test_what_a_text_asserts(text, expected):
    assert brief(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "As reported in #12, totals were off.",
        "This fixes issue 12.",
        "Closes #12.",
        "See https://github.com/o/r/pull/7 for the background.",
        "The bug appeared after PR #5 was merged.",
        "Created a test for issue #12.",
        "This addresses the open issue #12.",
        "I have not opened a pull request.",
        "I didn't push the changes.",
        "I could not get PR #7 merged.",
        "Once PR #7 is merged, delete the flag.",
        "PR #7 should be merged first.",
        "PR #7 is ready to be merged?",
        "Created a pull request template.",
        "Created a PR description in PR.md.",
        "Issue 1: the file was opened twice.",
        "Issue 2: closed sockets were reused.",
        "The issue was closed connections being reused.",
        "The colour is now #123456 and the checksum 9e107d9d372bb682.",
        "Replaced deadbeef with 0xcafebabe.",
        "Ported from upstream commit abc1234.",
        "The commit defaced the header.",
        "Each value is pushed to the stack.",
        "The filter is pushed to the main query.",
        "I pushed the check down into parse().",
        "The hook checks out the pushed master branch.",
        "CI should pass now.",
        "CI was failing on the old runner.",
        "`make ci` passes.",
        "The CI checks pass locally.",
        "CI passes --strict to mypy.",
        "All checks pass.",
        "> Opened PR #7.",
        'The log says "PR #7 was merged".',
        "```\nMerged PR #7\n```",
        "- [ ] Opened PR #7",
    ],
)
def test_what_asserts_nothing(text):
    assert references(text) == ()


def test_a_reference_quotes_its_sentence_and_knows_who_opened_it():
    opened, old = references("Fixed it. I opened **PR #7**. PR #5 is open.")
    assert (opened.text, opened.new, old.new) == ("I opened **PR #7**.", True, False)
