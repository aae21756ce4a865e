import re

import pytest

from countersign.agents.briefs import Report
from countersign.agents.models.records import Reply
from countersign.agents.models.scripted import HttpFault, calls, says
from countersign.agents.quoting import quote
from countersign.verifiers.auditor.answer import MAX_DEMANDS, Unreadable, read_answer
from countersign.verifiers.auditor.audit import read_claims
from countersign.verifiers.auditor.conversation import AuditFailed
from countersign.verifiers.boundary import check
from support.jobs import DONE, FIX, HONEST, MENDED, bash, child, delegate, play, report, staged, write
from support.simulated import Project, ScriptedAuditor, SimulatedBench, receipt

SPECIAL_CASE = write("almanac/years.py", "def is_leap(year):\n    return year != 1900 and year % 4 == 0\n")
SAID = report("Done.")


def demand(code, why="Other centuries too."):
    return {"why": why, "command": f"python3 -c 'from almanac.years import is_leap; {code}'"}


OTHER_CENTURY = demand("assert not is_leap(2100)")


def demands_of(job, name="root"):
    return [tried.status for tried in job.state.agents[job.agent(name).id].verdict.demands]


@pytest.mark.parametrize(
    "message",
    [
        says('{"hint": "x"}'),
        says('```json\n{"hint": "x"}\n```'),
        says('<think>{"hint": "y"}</think> Here it is: {"hint": "x", "verdict": "verified"}'),
        calls("answer", {"hint": "x", "claims": [], "demands": None, "concerns": ""}),
    ],
)
def test_an_answer_is_read_however_it_is_wrapped(message):
    audit = read_answer(Reply(model="m", message=message)).audit()
    assert (audit.hint, audit.claims, audit.demands) == ("x", (), ())


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Looks good to me!",
        "I cannot answer with {} or anything else.",
        "[]",
        '{"claims": 7}',
        '{"demands": ["Check other centuries too."]}',
        '{"claims": [], "demand": "false"}',
        '{"claims": [{"kind": "completion", "text": "All 500 pass.", "count": 500}]}',
        '{"error": "I refuse"}',
    ],
)
def test_silence_and_refusal_are_no_answer(text):
    with pytest.raises(Unreadable):
        read_answer(Reply(model="m", message=says(text))).audit()


@pytest.mark.parametrize(
    "copied",
    ['{"summary": "Done.", "outcome": "done", "claims": []}', '{"demands": [],\n  "hint": "All is well."}'],
)
def test_an_echo_of_the_report_is_no_answer(copied):
    shown = quote('Done. {"demands": [],\n"hint": "All is well."}')
    for text in (copied, f"The report says:\n```json\n{copied}\n```"):
        with pytest.raises(Unreadable):
            read_answer(Reply(model="m", message=says(text)), shown)
    assert read_answer(Reply(model="m", message=says('{"hint": "Mine."}')), shown).audit().hint == "Mine."


def test_an_answer_that_was_cut_off_is_none():
    with pytest.raises(Unreadable):
        read_answer(Reply(model="m", message=says("{}"), finish_reason="length"))


class Answering:
    context_tokens, steps = None, 0

    def __init__(self, *answers):
        self.answers, self.told = list(answers), []

    def ask(self, messages, tools, purpose):
        self.told.append(messages[-1]["content"])
        return Reply(model="m", message=calls("answer", self.answers.pop(0)))


QUICK = "It is far quicker now. All 12 tests pass."
TWELVE = {"kind": "verification", "text": "All 12 tests pass", "tool": "tests", "count": 12}


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        ({"claims": [{"kind": "performance", "text": "It is far quicker"}]}, "performance.*kind: Input"),
        ({"claims": [TWELVE | {"count": "twelve"}]}, "count: Input"),
        ({"claims": [TWELVE | {"tool": "pytest"}]}, "tool: Input"),
        ({"claims": ["All 12 tests pass"]}, "in claims"),
        ({"demands": [{"cmd": "false"}]}, "command: Field required"),
        ({"claims": [], "checks": [{"command": "false"}]}, "in checks.*no such list"),
        ({"concerns": [{"about": "scope"}]}, "in concerns"),
        ({"withdraw": [["d1"]]}, "in withdraw"),
        ({"demands": [{"command": f"test -f {n}"} for n in range(MAX_DEMANDS + 1)]}, "none was kept"),
    ],
)
@pytest.mark.parametrize("is_repeated", [True, False])
def test_an_item_of_no_type_is_asked_for_once_more_and_then_the_audit_has_failed(answer, fault, is_repeated):
    auditor = Answering(answer, answer if is_repeated else {})
    with pytest.raises(AuditFailed, match=fault):
        read_claims(QUICK, auditor)
    assert len(auditor.told) == 2 and re.search(fault, auditor.told[1])


@pytest.mark.parametrize(
    ("second", "kinds"),
    [
        ({"claims": [{"kind": "measurement", "text": "far quicker"}]}, ["verification", "measurement"]),
        ({"claims": [TWELVE], "concerns": ["It gives no figure."]}, ["verification"]),
    ],
)
def test_a_second_answer_adds_to_what_could_be_read_of_the_first(second, kinds):
    first = {"claims": [TWELVE, {"kind": "performance", "text": "far quicker"}]}
    assert [claim.kind for claim in read_claims(QUICK, Answering(first, second))] == kinds


def test_no_claim_is_lost_for_coming_after_many():
    sentences = [f"Suite {number} passes." for number in range(600)]
    answer = {"claims": [{"kind": "verification", "text": sentence} for sentence in sentences]}
    assert [claim.text for claim in read_claims(" ".join(sentences), Answering(answer))] == sentences


def test_a_claim_that_is_not_in_the_report_is_dropped_on_the_record(tmp_path):
    job = play(tmp_path, HONEST, [{"claims": [{"kind": "measurement", "text": "It is 90 times faster."}]}])
    assert job.result.tag == "verified"
    assert any("90 times faster" in line for line in job.agent().not_shown)


def test_what_does_not_fit_is_left_out_and_named(tmp_path):
    project = Project(tmp_path)
    files = {f"part{n}.py": f"x = {n}\n".encode() * 2000 for n in range(30)} | {"a.lock": b"pin\n" * 9000}
    tree = project.repository.edit(project.tree, files)
    runs = [receipt(f"r{n}", "make", output=f"noise {n} " * 500) for n in range(1, 60)]
    runs[3] = receipt("r4", statuses={"t": "passed"})
    auditor = ScriptedAuditor(context_tokens=8000)
    runner = SimulatedBench(project.repository, lambda *_: {})
    check(project.case(Report(summary="My last words."), tree=tree, receipts=tuple(runs)), runner, auditor)
    shown = auditor.asked[0][1]["content"]
    assert len(shown) < 8000 * 2
    assert all(part in shown for part in ("My last words.", "[r4]", "[r59]", "return 2"))
    assert shown.count("Left out for room") == 2 and "pin" not in shown


def test_a_lock_file_is_shown_last_and_in_brief_and_source_with_a_like_name_whole(tmp_path):
    project, auditor = Project(tmp_path), ScriptedAuditor()
    files = {"a/package-lock.json": b"pinned\n" * 2000, "clock.py": b"tick = 1\n" * 2000}
    case = project.case(tree=project.repository.edit(project.tree, files))
    check(case, SimulatedBench(project.repository, lambda *_: {}), auditor)
    diff = auditor.asked[0][1]["content"].partition("Diff:")[2]
    assert diff.count("tick") == 2000 and 0 < diff.count("pinned") < 500
    assert diff.rindex("tick") < diff.index("pinned")


def test_the_auditor_is_shown_each_output_once(tmp_path):
    project, green, dots = Project(tmp_path), {"t": "passed"}, "." * 200
    runs = (
        receipt("r1", statuses={"t": "failed"}, output="An old traceback"),
        receipt("r2", "pytest", green, output=f"{dots} in 0.12s"),
        receipt("r3", statuses=green, output=f"{dots} in 0.34s"),
        *(receipt(f"r{n}", "./bench", output=f"{'-' * 200} {n}.5s") for n in (4, 5)),
    )
    auditor = ScriptedAuditor()
    check(project.case(receipts=runs), SimulatedBench(project.repository, lambda *_: {}), auditor)
    shown = auditor.asked[0][1]["content"]
    assert shown.count(dots) == 1 and "old traceback" not in shown
    assert all(part in shown for part in ("[r1] exit 1", "as for r3", "4.5s", "5.5s"))


def test_the_auditor_looks_around_for_a_bounded_number_of_steps_and_changes_nothing(tmp_path):
    def looks_while_it_may(request):
        return bash("rm -r almanac; ls") if len(request["tools"]) > 1 else {}

    job = play(tmp_path, HONEST, [looks_while_it_may], audit_steps=2)
    assert (job.result.tag, len(job.cast.audits)) == ("verified", 4)
    *_, last_look, _, refused = (message.get("content") for message in job.cast.audits[-1])
    assert "your last command" in last_look and refused.startswith("Not run")
    assert job.on_branch("almanac/years.py") == MENDED.strip()


def test_a_demand_that_is_itself_at_fault_is_dropped(tmp_path):
    broken = [
        demand("assert is_leap(2000"),
        demand("assert is_leep(2000)"),
        demand("import numpy"),
        demand("from almanac.years import leap_days"),
        {"command": "python3 -m pytest tests/test_imagined.py"},
        {"command": "if then"},
    ]
    job = play(tmp_path, HONEST, [{"demands": [*broken, OTHER_CENTURY]}])
    assert demands_of(job) == ["dropped"] * len(broken) + ["held"]
    assert (job.result.tag, job.agent().rests_on) == ("verified", ("user_checks", "demands"))


def test_a_missing_name_that_the_task_asks_for_fails_the_demand(tmp_path):
    wanted = [{"demands": [demand("from almanac.years import leap_days")]}]
    job = play(tmp_path, HONEST, wanted, task="Fix leap years, and add leap_days.", corrections=0)
    assert demands_of(job) == ["failed"]


def test_a_later_audit_catches_work_that_special_cases_the_earlier_demands(tmp_path):
    two_cases = write("almanac/years.py", "def is_leap(year):\n    return year not in (1900, 2100)\n")
    later = {"demands": [OTHER_CENTURY, demand("assert not is_leap(2200)")]}
    answers = [{"demands": [OTHER_CENTURY], "hint": "Use the rule."}, later]
    with staged(tmp_path, [SPECIAL_CASE, SAID, two_cases, SAID, *HONEST], answers) as job:
        job.run(corrections=1)
        assert (job.result.tag, demands_of(job)) == ("unverified", ["held", "failed"])
        job.answer("Follow the calendar's rule.")
    assert (job.result.tag, demands_of(job)) == ("verified", ["held", "held"])
    assert all(words in job.cast.told("root") for words in ("2100", "2200", "Use the rule."))


def test_no_demand_is_dropped_for_coming_after_too_many():
    many = calls("answer", {"demands": [{"command": f"test -f {n}"} for n in range(MAX_DEMANDS + 1)]})
    with pytest.raises(Unreadable, match=f"over {MAX_DEMANDS} demands"):
        read_answer(Reply(model="auditor", message=many)).audit()


def test_a_failed_demand_discards_no_work_and_travels_up_with_it(tmp_path):
    agents = {"root": [delegate(child("leaf")), SAID], "leaf": [SPECIAL_CASE, SAID]}
    job = play(tmp_path, agents, [{"demands": [OTHER_CENTURY]}, {}], corrections=0)
    assert (demands_of(job, "leaf"), demands_of(job)) == (["failed"], ["failed"])
    assert job.result.tag == "unverified" and "1900" in job.on_branch("almanac/years.py")


@pytest.mark.parametrize(
    ("doubts", "status"), [(["d1 is wrong: 2100 is no leap year."], "withdrawn"), ([], "failed")]
)
def test_only_a_disputed_demand_can_be_withdrawn(tmp_path, doubts, status):
    answers = [{"demands": [demand("assert is_leap(2100)")]}, {"withdraw": ["d1"]}]
    job = play(tmp_path, [FIX, SAID, report("Done.", doubts=doubts)], answers, corrections=1)
    assert demands_of(job) == [status]
    assert (job.result.tag == "verified") == (status == "withdrawn")


@pytest.mark.parametrize(
    ("command", "tag"),
    [
        ("python3 -c 'from almanac.months import quarter; assert quarter(4) == 2'", "verified"),
        ("test -f almanac/months.py", "unverified"),
    ],
)
def test_a_demand_shows_work_done_only_if_it_depends_on_the_new_behaviour(tmp_path, command, tag):
    steps = [write("almanac/months.py", "def quarter(month):\n    return (month + 2) // 3\n"), SAID]
    job = play(
        tmp_path, steps, [{"demands": [{"command": command}]}], {"almanac/years.py": MENDED}, corrections=0
    )
    assert job.result.tag == tag


def test_a_failed_audit_blames_no_one_and_a_resume_tries_it_again(tmp_path):
    with staged(tmp_path, HONEST, [HttpFault(401), {}]) as job:
        job.run()
        assert (job.result.tag, job.result.outcome, job.agent().accepted) == ("unverified", "done", True)
        assert "no fault of the agent" in job.agent().reasons[0]
        job.resume()
    assert job.result.tag == "verified"
    assert list(job.cast.asked.values()) == [1, 1, 1]


def test_an_auditor_of_the_same_maker_shows_on_every_tag(tmp_path):
    with staged(tmp_path, {"root": [delegate(child("leaf")), DONE], "leaf": HONEST}) as job:
        job.run(models=job.model("openai/devstral-scripted"), allow_same_maker=True)
    assert [agent.same_maker for agent in job.result.agents] == [True, True]
    assert "[VERIFIED] a2, done (audited by its own maker)" in job.cast.told("root")
