"""Jobs of many requirements: handing them down, giving one up, and the branch's milestones."""

import json
import random
import time
from collections import Counter

import countersign
from countersign.orchestrator.engine.agent.compaction import digest
from countersign.orchestrator.ledger.events import Ran
from countersign.orchestrator.views.checklist import tally
from support import forked
from support.jobs import AUDITOR, WORKER, bash, child, delegate, report, staged
from support.repos import git

NAMES = ("north", "east", "south", "west")
WRITTEN = [
    {"text": f"Write {name}.txt.", "command": f"grep -qx {name} {name}.txt # unseen"} for name in NAMES
]
GUARD = {"text": "Keep the README.", "command": "test -s README.md", "guard": True}
CHECK = "test ! -e broken"
SAID = report("Write the points of the compass")


def put(*names):
    return bash("; ".join(f"echo {name} > {name}.txt" for name in names))


def task_of(requirements):
    return " ".join(one["text"] for one in requirements)


def played(folder, agents, requirements=WRITTEN, auditor=None, **settings):
    with staged(folder, agents, auditor, contract=[{"requirements": requirements}]) as job:
        return job.run(task_of(requirements), **{"checks": CHECK} | settings)


def statuses(job):
    return [item.status for item in job.result.requirements]


def subjects(job):
    span = f"{job.result.base}..{job.result.branch}"
    return git(job.repo, "log", "--reverse", "--topo-order", "--format=%s", span).splitlines()


def checks_run(job):
    events = (entry.event for entry in job.stored.read().entries)
    receipts = (event.receipt for event in events if isinstance(event, Ran))
    return Counter((one.tree_before, one.command) for one in receipts if one.purpose == "requirement")


def test_a_child_faces_the_requirements_that_it_was_handed_and_hands_down_no_others(tmp_path):
    agents = {
        "root": [
            delegate(child("mid", requirements=["q1", "q9"])),
            delegate(child("mid", requirements=["q1"], kind="research")),
            delegate(child("mid", requirements=["q1", "q2"])),
            delegate(child("idle", requirements=["q1", "q5"]), child("wrong", requirements="q3")),
            report("Some are left.", outcome="gave_up"),
        ],
        "mid": [
            delegate(child("leaf", requirements=["q3"])),
            delegate(child("leaf", requirements=["q1"])),
            put("east"),
            SAID,
        ],
        "leaf": [put("north"), report("Write the north")],
        "idle": [put("nothing"), SAID],
        "wrong": [bash("echo west > south.txt"), SAID],
    }
    job = played(tmp_path, agents, [*WRITTEN, GUARD], corrections=0)
    tags = [job.agent(name).tag for name in ("leaf", "mid", "idle", "wrong")]
    assert tags == ["verified", "verified", "unverified", "unverified"]
    assert job.agent("leaf").rests_on == ("contract",) and "q3 is not met" in job.agent("wrong").reasons[0]
    root, mid = job.cast.told("root"), job.cast.told("mid")
    assert "not 'q9'. Yours are q1-q5" in root and "research changes no files" in root
    assert "not 'q3'. Yours are q1, q2" in mid and "1 of 2 shown. Open: q2." in mid
    assert "q1: Write north.txt." in job.cast.told("leaf") and "q2:" not in job.cast.told("leaf")
    assert "unseen" not in json.dumps(job.cast.seen)
    still_open = "Your requirements: 3 of 5 shown. Open: q3, q4."
    assert still_open in root and still_open in digest(job.state.root, job.state, "", room=100)
    assert sum("west" in command for _, command in checks_run(job)) == 2, (
        "on the base, and at the root's report"
    )


def test_a_childs_audit_may_give_a_check_but_weakens_none_and_a_check_may_need_a_sibling(tmp_path):
    vague = {"text": "Write some direction."}
    both = {"text": "Write both ends.", "command": "test -s north.txt && test -s south.txt"}
    waits = report("Write the south", give_up=[{"requirement": "q2", "reason": "The north is not mine."}])
    agents = {
        "root": [delegate(child("one", requirements=["q1", "q3"]), child("two", requirements=["q2"])), SAID],
        "one": [put("north"), report("Write the north")],
        "two": [put("south"), waits],
    }

    def audit(request):
        repair = {"requirement": "q1", "why": "It had none.", "command": "grep -q north north.txt"}
        weaker = {"requirement": "q3", "why": "It guessed.", "command": "test -s north.txt"}
        return {"repairs": [repair, weaker]} if "(one)" in request["messages"][1]["content"][:40] else {}

    job = played(tmp_path, agents, [vague, both, WRITTEN[3]], [audit], corrections=0)
    assert [agent.tag for agent in job.result.agents] == ["unverified", "verified", "unverified"]
    assert statuses(job) == ["shown", "shown", "failed"]
    assert (
        sum(
            "Write both ends." in messages[1]["content"].partition("The contract")[0]
            for messages in job.cast.audits
        )
        == 3
    )
    assert "> q2: The north is not mine." in job.cast.audits[-1][1]["content"]
    assert "q2 failed: the agent gave up: The north is not mine." in job.cast.told("root")
    assert "2 of 3 shown. Open: q3." in job.cast.told("root") and job.result.requirements[0].repairs


def test_one_requirement_is_given_up_alone_and_each_gain_is_a_commit(tmp_path):
    def giving_up(name):
        return report("Write what can be", give_up={"requirement": name, "reason": "No one knows the west."})

    steps = [put("north"), giving_up("q7"), giving_up("q4"), put("east"), SAID, put("south"), SAID]
    job = played(tmp_path, steps, corrections=1)
    assert (job.result.tag, job.result.outcome) == ("unverified", "done")
    assert job.agent().reasons == ("Requirement q4 was given up: No one knows the west.",)
    assert (job.result.requirements[3].status, job.result.requirements[3].given_up) == (
        "failed",
        "No one knows the west.",
    )
    assert tally(job.result.requirements) == "3 of 4 shown, 1 given up"
    told = job.cast.told("root")
    assert "not 'q7'" in told and "q4 is not met" not in told and "Open: q3. Given up: q4." in told
    assert subjects(job) == ["Write north.txt", "Write east.txt", "Write south.txt"]
    assert "q4 was given up" in git(job.repo, "log", "-1", job.result.branch)


def test_where_requirements_are_too_long_to_name_the_last_commit_the_report_does(tmp_path):
    long = [
        one | {"text": f"{one['text'][:-1]} so that the sailors can all find their way home at night."}
        for one in WRITTEN[:3]
    ]
    job = played(tmp_path, [put("north"), SAID, put("east", "south"), SAID], long)
    assert subjects(job)[1:] == ["Write the points of the compass"]


def test_a_run_that_ends_early_leaves_its_best_state_and_goes_on_from_there(tmp_path):
    on_the_branch = []

    def look(step):
        def looked(request):
            on_the_branch.append(
                [name for name in NAMES if git(job.repo, "ls-tree", job.stored.branch, f"{name}.txt")]
            )
            return step

        return looked

    def stop(request):
        if len(on_the_branch) == 3:
            on_the_branch.append("stopped")
            job.stored.stop_request.touch()
            while not job.state.ended:
                time.sleep(0.05)
        return bash("touch broken")

    root = [
        *(delegate(child("kid", requirements=["q1"])), look(put("east")), SAID),
        *(look(bash("rm north.txt; echo south > south.txt")), SAID),
        *(look(put("north")), stop, SAID, bash("rm broken"), put("west"), SAID),
    ]
    agents = {"root": root, "kid": [put("north"), report("Write the north")]}
    with staged(tmp_path, agents, contract=[{"requirements": WRITTEN}]) as job:
        job.run(task_of(WRITTEN), checks=CHECK, corrections=5)
        assert on_the_branch == [["north"], ["north", "east"], ["north", "east"], "stopped"]
        assert tally(job.result.requirements) == "2 of 4 shown, 2 failed" and not job.on_branch("south.txt")
        assert git(job.repo, "ls-tree", job.agent().ref, "south.txt")
        best = job.result.commit

        job.resume(max_steps=job.state.steps + 2)  # It shows three, and the exam refuses them.
        assert (job.result.outcome, job.result.commit) == ("out_of_budget", best)
        assert statuses(job) == ["shown", "shown", "failed", "failed"]

        job.resume(max_steps=100)
    assert job.result.tag == "verified"
    assert subjects(job) == ["Write the north", "Write east.txt", "Write south.txt and Write west.txt"]
    assert git(job.repo, "rev-parse", f"{job.result.branch}^").strip() == best


def test_a_merge_takes_no_work_of_the_roots_to_the_branch_that_the_exam_refuses(tmp_path):
    agents = {
        "root": [
            bash("touch broken"),
            delegate(child("kid", requirements=["q1"])),
            report("No.", outcome="gave_up"),
        ],
        "kid": [put("north"), report("Write the north")],
    }
    job = played(tmp_path, agents)
    assert job.on_branch("north.txt") and job.on_branch("broken") is None
    assert job.state.tips == [job.result.base, job.result.commit]
    assert tally(job.result.requirements) == "1 of 4 shown, 3 failed"


def until_it_ran(step):
    return [
        step,
        lambda request: step if "interrupted" in request["messages"][-1]["content"] else bash("true"),
    ]


def test_kills_during_the_contract_and_after_change_no_result(tmp_path):
    agents = {
        "root": [
            delegate(child("north", requirements=["q1"]), child("east", requirements=["q2"])),
            delegate(child("south", requirements=["q3"])),
            *until_it_ran(put("west")),
            SAID,
        ],
        **{name: [*until_it_ran(put(name)), report(f"Write the {name}")] for name in NAMES},
    }
    chance = random.Random(0)
    with staged(tmp_path, agents, contract=[{"requirements": WRITTEN}]) as job:
        models = {"models": job.model(WORKER), "auditors": job.model(AUDITOR)}
        settings = countersign.Settings(**models, checks=CHECK, sandbox="local", no_experiments=True)
        process = forked.start(countersign.run, f"(root) {task_of(WRITTEN)}", settings, job.repo)
        while not job.cast.contracts:
            assert process.is_alive()
            time.sleep(0.005)
        ledger = job.stored.folder / "ledger.jsonl"
        for records in (0, *sorted(chance.sample(range(12, 75), 3))):
            while process.is_alive() and ledger.read_bytes().count(b"\n") < records:
                time.sleep(0.005)
            process.kill()
            process.join()
            process = forked.start(countersign.resume, repo=job.repo)
        process.join()
        job.resume()
    assert {agent.tag for agent in job.result.agents} == {"verified"} and statuses(job) == ["shown"] * 4
    merge = 'Merge "Write the north" and "Write the east"'
    assert subjects(job) == ["Write the north", "Write the east", merge, "Write the south", "Write west.txt"]
    assert set(checks_run(job).values()) == {1}
