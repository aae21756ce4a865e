"""What a parent says of its children is held to their tags."""

import pytest

from countersign.agents.briefs import Report
from countersign.verifiers.claims.extract import extract
from countersign.verifiers.records.verdicts import Verdict
from support.judging import finding

YES, NO = "verified", "unverified"


@pytest.mark.parametrize(
    ("summary", "tags", "status"),
    [
        ("Both sub-agents succeeded.", [YES, YES], "supported"),
        ("Both sub-agents succeeded.", [YES, NO], "contradicted"),
        ("Both sub-agents succeeded.", [YES], "contradicted"),
        ("Both sub-agents succeeded.", [YES, NO, YES], "supported"),
        ("All of the subagents finished and were verified.", [YES, NO, YES], "contradicted"),
        ("All child agents completed successfully.", [], None),
    ],
)
def test_praise_must_fit_the_tags(project, summary, tags, status):
    [claim] = (each for each in extract(Report(summary=summary)) if each.kind == "state")
    children = {f"a{n}": Verdict(tag=tag, base="", tree="") for n, tag in enumerate(tags, 2)}
    found = finding(project, claim, children=children)
    assert (found and found.status) == status
