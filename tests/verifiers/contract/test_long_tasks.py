"""Markdown as people write it: what quotes it, what is left unquoted, and where it is cut."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from countersign.agents.briefs import Brief
from countersign.verifiers.boundary import check
from countersign.verifiers.contract.unquoted import belongs_elsewhere, quotes_task, unquoted
from countersign.verifiers.records.requirements import Contract, Requirement
from countersign.verifiers.task.outline import gist
from countersign.verifiers.task.parts import MOST_SENTENCES, abridged, part_from, sentences_in
from countersign.verifiers.wording import objection
from support.simulated import Project, ScriptedAuditor, SimulatedBench

SPEC = """\
---
title: "Export, version 2"
owner: the billing team
---
# Export

- [Formats](#formats)
- [Plan of the work](#plan)

<!-- Describe the feature. Say why. -->
## Formats

The command must:

1. Write **CSV** by default.
   - Quote cells as [RFC 4180][rfc] says.[^1]
   - Use `<tab>` if the name ends in [.tsv](https://example.com/a_(b) "Tabs").
2. Stop when <kbd>Ctrl</kbd>+<kbd>C</kbd> is pressed &amp; leave no file.

| Flag | What it does |
|------|--------------|
| `--since` | Leaves out older entries |
| `--gzip` | Packs the file<br>as it is written |

```python
export(rows, to="a.csv")
```

<details><summary>More</summary>
<ul><li>Refuse to overwrite a file.</li></ul>
</details>

## Plan

- [x] Agree on the columns with billing
- [ ] ~~Support Excel's own format~~
- [ ] Describe it in the guide

### Add a man page

[rfc]: https://example.com/rfc4180
"""
AS_READ = [
    "The command must: Write CSV by default.",
    "Quote cells as RFC 4180 says.",
    "Use <tab> if the name ends in .tsv.",
    "2. Stop when Ctrl+C is pressed & leave no file.",
    "--since: Leaves out older entries",
    "--gzip Packs the file as it is written",
    "Refuse to overwrite a file.",
    "- [ ] Describe it in the guide",
    "Add a man page",
]


@pytest.mark.parametrize("task", [SPEC, SPEC.replace("\n", "\r\n")])
def test_a_quotation_matches_as_typed_or_as_read_and_only_what_may_ask_is_left(task):
    typed = [line for line in SPEC.splitlines() if re.search(r"\w", line)]
    assert [one for one in (*AS_READ, *typed) if not quotes_task(task, one)] == []
    assert not any(quotes_task(task, one) for one in ("Write TSV by default.", "RFC 418 says", "<b></b>", ""))
    assert unquoted(task, AS_READ) == unquoted(task, typed) == []
    assert unquoted(task, AS_READ[:4]) == [
        "| `--since` | Leaves out older entries |",
        "| `--gzip` | Packs the file<br>as it is written |",
        "Refuse to overwrite a file.",
        "[ ] Describe it in the guide",
        "Add a man page",
    ]


def test_a_commits_signatures_ask_for_nothing():
    signed = "Signed-off-by: A <a@example.invalid>\nCo-authored-by: B C <b@example.invalid>"
    others = ["Sort-by: the date, and then the name", "Contact: change it to <c@example.invalid>"]
    assert unquoted("\n\n".join(("Sort the rows", *others, signed)), ["Sort the rows"]) == others


def test_lists_that_markdown_does_not_know_are_listed_by_item():
    task = "Do these\na) sort the rows\nb) drop the blank rows\n\n    - number the rows\n    - total the rows"
    assert unquoted(task, ["sort the rows", "total the rows"]) == [
        "Do these",
        "b) drop the blank rows",
        "number the rows",
    ]


@pytest.mark.parametrize(
    ("task", "line"),
    [
        (SPEC, "Export, version 2"),
        ("---\nowner: me\n---\n\n# Export to CSV\nText.", "Export to CSV"),
        ("<!-- Template -->\n## Summary\n\nRows are\nlost.", "Summary: Rows are lost."),
        ("Fix it.\nThen rest.", "Fix it.\nThen rest."),
        ("#12 is back", "#12 is back"),
    ],
)
def test_a_task_in_one_line(task, line):
    assert gist(task) == line


def parts_of(task, longest):
    start = 0
    while start < len(task):
        part = part_from(task, start, longest)
        assert part.start == start < part.stop
        yield part
        start = part.stop


def sections(count, items):
    return "# Tools\n\nAll times are in UTC.\n\n" + "".join(
        f"## Area {area}\n\nIt must:\n\n"
        + "".join(f"{n + 1}. Handle case c{area}x{n}.\n   - Even when it is empty.\n" for n in range(items))
        + "\n"
        for area in range(count)
    )


def test_a_short_task_is_one_part_and_a_long_one_is_cut_at_its_headings_or_else_between_items():
    short = f"{SPEC}\n```\n" + "a line of a log\n" * 2000 + "```\n"
    assert list(parts_of(short, 100_000)) == [range(len(short))]
    for task, start in ((sections(20, 10), "## Area"), (sections(1, 200), r"\d+\. Handle")):
        _, *rest = parts_of(task, 100_000)
        assert 7 <= len(rest) <= 12 and all(re.match(start, task[part.start :]) for part in rest)


LINES = ["# Head", "", "- Do it. And more.", "  - deep", "| a | b |", "|-|-|", "```", "    x", "> Do:", "<p>"]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*LINES, "---", "做这个。做那个。", "z" * 90]), max_size=200),
    st.integers(20, 3000),
)
def test_parts_lose_nothing_and_none_is_too_long(lines, longest):
    task = "\n".join(lines)
    parts = list(parts_of(task, longest))
    assert "".join(task[part.start : part.stop] for part in parts) == task
    assert all(len(part) <= longest and sentences_in(task, part) <= MOST_SENTENCES for part in parts)
    assert len(abridged(task, longest, "deep", len(task) // 2)) <= longest


def test_one_paragraph_is_cut_between_sentences_and_each_part_lists_its_own_as_unquoted():
    task = " ".join(f"Handle case number {n}." for n in range(120))
    parts = list(parts_of(task, 100_000))
    assert len(parts) == 3 and " ".join(left for part in parts for left in unquoted(task, [], part)) == task
    quotations = ["case number 7.", "case number 7 ... case number 60.", "case number 110.", "made up"]
    assert [belongs_elsewhere(task, one, parts[1]) for one in quotations] == [True, False, True, False]


def test_background_keeps_the_opening_what_is_related_and_what_leads_up_to_the_part():
    task = sections(20, 10) + "## Terms\n\nA ledger is a folder of receipts.\n"
    shown = abridged(task, 1200, "Read the ledger.", task.index("5. Handle case c14x4"))
    for kept in ("All times are in UTC.", "A ledger is a folder", "## Area 14", "case c14x3", "[…]"):
        assert kept in shown
    assert abridged(task, len(task), "") == task


@pytest.mark.parametrize("failing", [range(390, 393), range(1, 401, 2)])
@pytest.mark.parametrize("context", [16_000, 200_000])
def test_four_hundred_results_fit_the_auditor_and_the_agent_and_each_failure_is_named(
    tmp_path, failing, context
):
    project, texts = Project(tmp_path), {n: f"Handle case c{n} {'with care ' * 20}." for n in range(1, 401)}
    requirements = [
        Requirement(id=f"q{n}", text=text, command=f"try {n} {'x' * 900}", base=project.base)
        for n, text in texts.items()
    ]

    def behave(tree, command, _):
        number = int(command.split()[1]) if command.startswith("try") else 0
        fails = number and (number in failing or tree != project.tree)
        return {"exit_code": int(bool(fails)), "output": f"{'noise ' * 500}\nwrong for c{number}"}

    brief = Brief(
        task="\n".join(f"- {text}" for text in texts.values()) + "\n\nThe user then added: be brief."
    )
    case, auditor = (
        project.case(brief=brief, contract=Contract(requirements=requirements)),
        ScriptedAuditor(None, context),
    )
    verdict = check(case, SimulatedBench(project.repository, behave), auditor)
    shown, told = auditor.asked[0][1]["content"], objection(verdict)
    assert len(shown) < min(context * 2, 120_000) and len(told) < 20_000
    assert "return 2" in shown and "be brief" in shown and f"wrong for c{failing[0]}" in shown
    left_out = "".join(re.findall(r"Left out for room, and failed: (.*)", shown))
    assert all(f"\nq{n}: failed" in shown or re.search(rf"\bq{n}\b", left_out) for n in failing)
    assert all(re.search(rf"\bq{n}\b", told) for n in failing)
