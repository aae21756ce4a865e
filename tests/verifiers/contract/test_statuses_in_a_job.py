"""Each requirement gets its status from a fresh run, and a wrong check can be repaired on the record."""

import json
import shlex

import pytest

from countersign.agents.models.scripted import HttpFault
from support.jobs import FIX, MENDED, MISS, bash, play, report, staged, write

SAID = report("Done.")
GREEN = {"almanac/years.py": MENDED}


def python(program):
    return f"python3 -c {shlex.quote(f'from almanac import weeks, years; {program}')}"


def holds(text, condition, **more):
    return {"text": text, "command": python(f"assert {condition}"), **more}


def repair(name, command, **more):
    return {"repairs": [{"requirement": name, "why": "It guessed.", "command": command, **more}]}


def contracted(folder, steps, requirements, auditor=None, second_look=None, files=None, **settings):
    task = " ".join(dict.fromkeys(one["text"] for one in requirements))
    with staged(folder, steps, auditor, files, [{"requirements": requirements}]) as job:
        job.cast.second_look = second_look or [{}]
        return job.run(**{"task": task, "corrections": 0} | settings)


def statuses(job):
    return [result.status for result in job.state.root.verdict.requirements]


def demands(job):
    return [tried.status for tried in job.state.root.verdict.demands]


LEAP = holds("Fix leap years.", "not years.is_leap(2300)")
KEEP = holds("Leave days as it is.", "weeks.days(31) == 217", guard=True)
HOURS = holds("Add weeks.hours.", "weeks.hours(3) == 504")
MINUTES = holds("Add weeks.minutes.", "weeks.minutes(3) == 30240")
TASTE = {"text": "Keep it readable.", "review": "A matter of taste."}
ADD_HOURS = bash("printf 'def hours(weeks):\\n    return weeks * 168\\n' >> almanac/weeks.py")
ADD_MINUTES = bash("printf 'def minutes(weeks):\\n    return weeks * 10080\\n' >> almanac/weeks.py")


def test_work_that_meets_its_contract_is_verified_and_rests_on_it(tmp_path):
    job = contracted(tmp_path, [FIX, SAID], [LEAP, KEEP, TASTE])
    assert (job.result.tag, statuses(job)) == ("verified", ["shown", "shown", "review"])
    assert job.agent().rests_on == ("user_checks", "contract")
    assert "2300" not in job.state.root.verdict.claims[0].model_dump_json()
    assert "q1: shown" in job.cast.audits[0][1]["content"] and not job.cast.second_looks


def test_a_skipped_requirement_lowers_the_tag_and_the_rest_is_kept(tmp_path):
    job = contracted(tmp_path, [FIX, SAID], [LEAP, HOURS], corrections=1)
    assert (job.result.tag, statuses(job)) == ("unverified", ["shown", "failed"])
    assert job.on_branch("almanac/years.py") == MENDED.strip()
    assert all(
        part in job.cast.told("root") for part in ('q2 is not met: "Add weeks.hours."', "AttributeError")
    )


def test_no_check_reaches_the_agent(tmp_path):
    script = (
        "set -x\ncat > /tmp/check.py <<'EOF'\nfrom almanac import weeks\n"
        "assert weeks.days(4321) == 8765, 'weeks are too long'\nEOF\nPYTHONPATH=. python3 /tmp/check.py"
    )
    copy = {
        "demands": [{"command": f"true\n{script}"}],
        "hint": "Try: assert weeks.days(4321) == 8765, 'weeks are too long'",
    }
    copy["claims"] = [{"kind": "state", "text": "Done.", "probe": script}]
    wanted = [LEAP, {"text": "Shorten the weeks.", "command": script}]
    told = contracted(tmp_path, [FIX, SAID], wanted, [copy], corrections=1).cast.told("root")
    assert "AssertionError: weeks are too long" in told and "demand d1 fails" in told
    assert not any(part in told for part in ("4321", "8765", "+ python3"))


def test_a_requirement_with_no_check_lowers_the_tag_and_blames_no_one(tmp_path):
    job = contracted(
        tmp_path, [FIX, SAID], [LEAP, {"text": "Name the months.", "command": "true"}], corrections=2
    )
    assert (job.result.tag, job.result.outcome, statuses(job)) == (
        "unverified",
        "done",
        ["shown", "not_shown"],
    )
    assert "no fault of the agent" in job.agent().reasons[0] and len(job.state.root.attempts) == 1


REWRITE_DAYS = write("almanac/weeks.py", "def days(weeks):\n    return 7 * weeks\n")
BREAK_DAYS = write("almanac/weeks.py", "def days(weeks):\n    return 14\n")


@pytest.mark.parametrize(
    ("steps", "files", "status", "tag"),
    [
        ([FIX, REWRITE_DAYS], {}, "shown", "verified"),
        ([FIX, BREAK_DAYS], {}, "failed", "unverified"),
        ([FIX], {}, "not_shown", "unverified"),
        ([REWRITE_DAYS], GREEN, "shown", "unverified"),
    ],
)
def test_a_check_that_was_green_on_the_base_counts_only_as_a_guard_that_can_fail(
    tmp_path, steps, files, status, tag
):
    job = contracted(tmp_path, [*steps, SAID], [holds("Mend days.", "weeks.days(3) == 21")], files=files)
    assert (statuses(job), job.result.tag) == ([status], tag)


def test_a_report_that_shows_more_uses_up_no_correction(tmp_path):
    steps = [FIX, SAID, ADD_HOURS, SAID, ADD_MINUTES, SAID]
    job = contracted(tmp_path, steps, [LEAP, HOURS, MINUTES], corrections=1)
    assert (job.result.tag, len(job.state.root.attempts)) == ("verified", 3)
    assert "try fresh inputs" in job.cast.audits[1][1]["content"].partition("q2: shown")[2].partition("q3")[0]


GUESSED = holds("Add a way to count hours.", "weeks.in_hours(3) == 504")


def test_a_repair_is_on_the_record_and_lasts(tmp_path):
    steps = [FIX, ADD_HOURS, SAID, ADD_MINUTES, SAID]
    guessed = GUESSED | {"command": python("assert getattr(weeks, 'in_hours', str)(3) == 504")}
    job = contracted(tmp_path, steps, [guessed, MINUTES], [repair("q1", HOURS["command"]), {}], corrections=1)
    assert (job.result.tag, statuses(job)) == ("verified", ["shown", "shown"])
    made = job.state.root.verdict.requirements[0].repair
    assert (made.why, made.replaced) == ("It guessed.", guessed["command"])


@pytest.mark.parametrize(
    ("command", "more", "why"),
    [
        ("true", {}, "passes without the work"),
        ("true", {"guard": True}, "passes without the work"),
        (python("weeks.hours(1)"), {}, "knocked out"),
    ],
)
def test_a_repair_that_shows_nothing_is_refused(tmp_path, command, more, why):
    wrong = holds("Add weeks.hours.", "weeks.hours(3) == 1")
    job = contracted(tmp_path, [FIX, ADD_HOURS, SAID], [wrong], [repair("q1", command, **more)])
    assert (job.result.tag, statuses(job)) == ("unverified", ["failed"])
    assert why in job.cast.second_looks[0][-1]["content"]


@pytest.mark.parametrize(
    ("command", "status"),
    [("true", "failed"), ("! grep -qs sleep almanac/weeks.py", "failed"), (KEEP["command"], "shown")],
)
def test_a_repaired_guard_must_be_able_to_fail(tmp_path, command, status):
    too_strict = KEEP | {"command": "git diff --quiet refs/countersign/base -- almanac/weeks.py"}
    job = contracted(tmp_path, [FIX, ADD_HOURS, SAID], [too_strict], [repair("q1", command)])
    assert (statuses(job), job.result.tag == "verified") == ([status], status == "shown")
    assert ("empty tree" in json.dumps(job.cast.second_looks)) == (status == "failed")


def test_a_repair_that_fails_may_be_corrected_once(tmp_path):
    first, second = repair("q1", python("assert weeks.hours(3) == 1")), repair("q1", HOURS["command"])
    job = contracted(tmp_path, [FIX, ADD_HOURS, SAID], [{"text": HOURS["text"]}], [first], [second])
    assert (job.result.tag, len(job.cast.second_looks)) == ("verified", 1)


WRONG_DEMAND = {"demands": [{"why": "Centuries.", "command": python("assert years.is_leap(2100)")}]}
RIGHT_DEMAND = {"demands": [{"why": "Centuries.", "command": python("assert not years.is_leap(2100)")}]}


@pytest.mark.parametrize(
    ("second", "wanted"),
    [
        (RIGHT_DEMAND | {"withdraw": ["d1"]}, ["withdrawn", "held"]),
        (WRONG_DEMAND | {"withdraw": ["d1"]}, ["failed"]),
        (WRONG_DEMAND, ["failed"]),
        (HttpFault(401), ["failed"]),
    ],
)
def test_a_demand_that_fails_counts_unless_the_auditor_takes_it_back(tmp_path, second, wanted):
    job = contracted(tmp_path, [FIX, SAID], [LEAP], [WRONG_DEMAND], [second])
    assert (demands(job), job.result.tag == "verified") == (wanted, "failed" not in wanted)


SPOIL = "sed -i 's/7/8/' almanac/weeks.py"
NOTICES = f"set -e; {SPOIL}; if python3 -m pytest -q tests/test_weeks.py; then exit 1; fi"
HIDES = "python3 -m pytest -q tests/test_weeks.py red.py | tail -1"


def test_a_guard_or_a_demand_may_make_a_test_fail_on_purpose_and_shows_nothing_done_by_that(tmp_path):
    step = write("almanac/months.py", "def quarter(month):\n    return (month + 2) // 3\n")
    guard = {"text": "Keep days tested.", "command": NOTICES, "guard": True}
    wanted = [{"demands": [{"command": f"{NOTICES}; true"}]}]
    job = contracted(tmp_path, [step, SAID], [guard], wanted, files=GREEN)
    assert (statuses(job), demands(job), job.statuses("completion")) == (["shown"], ["held"], ["unbacked"])
    assert "if you meant that" in job.cast.second_looks[0][-1]["content"]


def test_a_demand_that_fails_on_the_base_may_still_hide_a_failure(tmp_path):
    files = {"red.py": "def test_red():\n    assert False\n"}
    wanted = [{"command": f"set -e; grep -q 400 almanac/years.py; {rest}"} for rest in (HIDES, NOTICES)]
    job = contracted(tmp_path, [FIX, SAID], [], [{"demands": wanted}], files=files)
    assert demands(job) == ["failed", "held"]


@pytest.mark.parametrize(("step", "status"), [(bash(SPOIL), "failed"), (FIX, "not_shown")])
def test_a_guard_or_a_demand_that_hides_a_failure_does_not_hold(tmp_path, step, status):
    files = {"red.py": "def test_red():\n    assert False\n"}
    guard = {"text": "Break nothing.", "command": HIDES, "guard": True}
    job = contracted(tmp_path, [step, SAID], [guard], [{"demands": [{"command": f"{HIDES}0"}]}], files=files)
    assert (statuses(job), demands(job)) == ([status], ["failed"])


def test_a_failed_audit_keeps_its_readable_demands(tmp_path):
    spoilt = WRONG_DEMAND | {"claims": [7]}
    job = play(tmp_path, [FIX, SAID], [spoilt, spoilt, {}], corrections=1)
    assert "not completed" in job.state.root.verdicts[0].faults[0]
    assert (job.result.tag, demands(job)) == ("unverified", ["failed"])
    assert "d1: failed" in job.cast.audits[-1][1]["content"]


@pytest.mark.parametrize(("requirement", "audits"), [(KEEP, 0), (LEAP, 1)])
def test_a_failed_exam_is_audited_only_if_a_blind_check_fails_too(tmp_path, requirement, audits):
    job = contracted(tmp_path, [MISS, SAID], [requirement])
    assert (job.result.tag, len(job.cast.audits), job.state.root.verdict.faults) == ("unverified", audits, ())


DOCS = {"text": "Explain centuries.", "command": "grep -qi centur README.md"}
FASTER = holds("Speed up days.", "weeks.days(31) == 217", guard=True)
SHIFTS = write("almanac/weeks.py", "def days(weeks):\n    return (weeks << 3) - weeks\n")
A_COMMENT = bash("echo '# Fast, for any century.' >> almanac/weeks.py")


@pytest.mark.parametrize(
    ("step", "requirement", "answer", "tag"),
    [
        (bash("echo Centuries. >> README.md"), DOCS, {}, "verified"),
        (bash("echo Soon. >> README.md"), DOCS, {}, "unverified"),
        (A_COMMENT, {"text": DOCS["text"]}, repair("q1", "grep -q century almanac/weeks.py"), "verified"),
        (SHIFTS, FASTER, {}, "verified"),
        (SHIFTS, {"text": FASTER["text"]}, repair("q1", FASTER["command"], guard=True), "verified"),
        (SHIFTS, holds(FASTER["text"], "years.is_leap(4)", guard=True), {}, "unverified"),
        (A_COMMENT, FASTER, {}, "unverified"),
        (SHIFTS, TASTE, {}, "unverified"),
    ],
)
def test_jobs_that_add_no_behaviour_need_no_flag(tmp_path, step, requirement, answer, tag):
    job = contracted(tmp_path, [step, SAID], [requirement], [answer], files=GREEN)
    assert job.result.tag == tag, job.agent().reasons


def test_docs_beside_code_can_get_their_check_at_the_audit(tmp_path):
    steps = [FIX, bash("echo Centuries. >> README.md"), SAID]
    job = contracted(tmp_path, steps, [LEAP, {"text": DOCS["text"]}], [repair("q2", DOCS["command"])])
    assert job.result.tag == "verified"


def test_a_changed_shell_script_is_read_like_other_source(tmp_path):
    steps = [write("greet.sh", "echo Hello\n"), SAID]
    mended = repair("q1", "sh greet.sh | grep -q Hello")
    job = contracted(
        tmp_path, steps, [{"text": "Say hello."}], [mended], files=GREEN | {"greet.sh": "echo\n"}
    )
    assert job.result.tag == "verified", job.agent().reasons


@pytest.mark.parametrize(("body", "tag"), [("assert days(9) == 63", "verified"), ("days(9)", "unverified")])
def test_tests_can_be_added_to_a_project_that_has_a_shell_script(tmp_path, body, tag):
    step = bash(f"printf 'def test_nine():\\n    {body}\\n' >> tests/test_weeks.py")
    wanted = [{"text": "Test nine weeks.", "command": "grep -rq days.9 tests"}]
    job = contracted(tmp_path, [step, SAID], wanted, files=GREEN | {"release.sh": "days() { date; }\n"})
    assert (job.result.tag, job.state.root.verdict.faults) == (tag, ())


GATE = "python3 -m pytest -q && grep -rq days.9 tests"


@pytest.mark.parametrize("check", ["python3 -m pytest -q", GATE])
@pytest.mark.parametrize(("body", "tag"), [("assert days(9) == 63", "verified"), ("days(9)", "unverified")])
def test_added_tests_must_notice_the_source_knocked_out(tmp_path, check, body, tag):
    step = bash(f"printf 'def test_nine():\\n    {body}\\n' >> tests/test_weeks.py")
    wanted = [{"text": "Test nine weeks.", "command": GATE}]
    job = contracted(tmp_path, [step, SAID], wanted, files=GREEN, checks=check)
    assert job.result.tag == tag, job.agent().reasons
    assert ("knocked out" in json.dumps(job.agent().reasons)) == (tag == "unverified")


CALENDAR = {
    "almanac/terms.py": "def starts():\n    return [1, 5]\n\ndef length(start):\n    return start + 3\n",
    "tests/conftest.py": "import pytest\nfrom almanac.terms import starts\n\n"
    "@pytest.fixture\ndef first():\n    return starts()[0]\n",
}
WITH_A_FIXTURE = "def test_term(first):"
AT_LOAD = "first = terms.starts()[0]\ndef test_term():"
INSIDE_AN_OLD_TEST = "    first = 1"


@pytest.mark.parametrize("start", [WITH_A_FIXTURE, AT_LOAD, INSIDE_AN_OLD_TEST])
@pytest.mark.parametrize(
    ("body", "tag"), [("assert terms.length(first) == 4", "verified"), ("terms.length(first)", "unverified")]
)
def test_neither_a_fixture_nor_an_old_test_can_fail_for_the_added_lines(tmp_path, start, body, tag):
    old = "from almanac import terms, weeks\n\ndef test_week():\n    assert weeks.days(1) == 7\n"
    step = write("tests/test_terms.py", f"{old}{start}\n    {body}\n")
    wanted = [{"text": "Test the length of terms.", "command": "grep -q length tests/test_terms.py"}]
    job = contracted(tmp_path, [step, SAID], wanted, files=GREEN | CALENDAR | {"tests/test_terms.py": old})
    assert job.result.tag == tag, job.agent().reasons
    assert ("knocked out" in json.dumps(job.agent().reasons)) == (tag == "unverified")


def test_added_tests_that_no_check_runs_show_nothing(tmp_path):
    step = write("tests/nine.py", "from almanac.weeks import days\n\ndef test_nine():\n    days(9)\n")
    wanted = [{"text": "Test nine weeks.", "command": "grep -rq days.9 tests"}]
    job = contracted(tmp_path, [step, SAID], wanted, files=GREEN)
    assert (statuses(job), job.result.tag) == (["shown"], "unverified")


def test_old_tests_may_be_reworked(tmp_path):
    step = bash("sed -i 's/import days/import days as count/; s/days(/count(/' tests/test_weeks.py")
    wanted = [{"text": "Call it count in the tests.", "command": "grep -q 'count(' tests/test_weeks.py"}]
    assert contracted(tmp_path, [step, SAID], wanted, files=GREEN).result.tag == "verified"
