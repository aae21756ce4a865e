"""One typed claim before its judge, over a real repository. The runs are simulated."""

from countersign.agents.briefs import Statement
from countersign.sandboxes.receipts import Step
from countersign.sandboxes.syntax import simple_commands
from countersign.verifiers.claims.reported import ReportedClaim
from countersign.verifiers.exam.examine import handed_in
from countersign.verifiers.exam.experiments.noticing import BROKEN
from countersign.verifiers.exam.outcome import Exam
from countersign.verifiers.judges.dispatch import judge
from countersign.verifiers.judges.evidence import Evidence
from support.simulated import CHECK, SimulatedBench, receipt

A, B, C = "tests/test_lib.py::test_a", "tests/test_lib.py::test_b", "tests/test_other.py::test_c"
ALL = dict.fromkeys((A, B, C), "passed")


def ran(command=CHECK, output="", code=None, **more):
    """`code` is every step's exit code, or a tuple with each one's. `on="base"` puts it before the work."""
    codes = code if isinstance(code, tuple) else None
    if "statuses" not in more or codes:
        parts = simple_commands(command)
        steps = zip(parts, codes or [code or 0] * len(parts), strict=True)
        more["steps"] = tuple(Step(command=part, exit_code=each) for part, each in steps)
    return {"command": command, "output": output, "exit_code": codes[-1] if codes else code, **more}


def evidence_of(project, *history, now=ALL, afresh=None, **case):
    """A fresh run goes as the agent's last did, and fails on a broken tree, unless `afresh` says otherwise.

    `afresh` maps a command, or a command and "base", "broken" or a tree, to a run or a list of attempts.
    """
    trees = {"base": project.base, "now": project.tree}

    def held(number, on="now", **run):
        return receipt(f"r{number}", tree=trees.get(on, on), **run)

    def behave(tree, command, attempt):
        lib = project.repository.read(tree, "lib.py")
        where = "broken" if lib in (BROKEN, None) else "base" if b"return 1" in lib else "now"
        if command == CHECK:
            return {"statuses": now if where == "now" else now | {A: "failed"}}
        given = (afresh or {}).get((command, where), (afresh or {}).get(command))
        same = [run for run in history if run["command"] == command]
        there = [run for run in same if run.get("on", "now") == where]
        run = given or (ran(command, code=1) if where == "broken" else (there or same or [ran(command)])[-1])
        run = run[attempt] if isinstance(run, list) else run
        return {key: value for key, value in run.items() if key not in ("command", "on")}

    receipts = tuple(held(number, **run) for number, run in enumerate(history, start=1))
    case = project.case(receipts=receipts, **case)
    runner = SimulatedBench(project.repository, behave)
    return Evidence(case, runner, Exam(case, handed_in(case, project.repository)))


def claim(kind, source="listed", **fields):
    """Its sentence is empty, so no judge can be reading it."""
    return ReportedClaim.of(Statement(kind=kind, text="", **fields), source)


def finding(project, claim, *history, **more):
    return judge(claim, evidence_of(project, *history, **more))
