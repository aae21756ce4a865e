import pytest

from countersign.verifiers.contract.hiding import LEFT_OUT, without_checks
from countersign.verifiers.contract.statuses import decide
from countersign.verifiers.records.requirements import Requirement
from support.simulated import receipt


@pytest.mark.parametrize(
    ("guard", "now", "base", "status"),
    [
        (False, [0], [], "shown"),
        (False, [1, 1, 1], [1], "failed"),
        (False, [1, 0, 1], [1], "not_shown"),
        (True, [1, 1, 1], [0, 0, 0], "failed"),
        (True, [1, 1, 1], [0, 1, 0], "not_shown"),
    ],
)
def test_a_flaky_check_accuses_no_one(guard, now, base, status):
    now, base = ([receipt(command="./check", exit_code=code) for code in codes] for codes in (now, base))
    requirement = Requirement(id="q1", text="Do it.", command="./check", guard=guard)
    assert decide(requirement, now, base, "Do it.", is_strict=guard).status == status


@pytest.mark.parametrize(
    ("check", "quoted", "message"),
    [
        (
            "python3 -c 'from a import f; assert f(77) == 9'",
            "    from a import f; assert f(77) == 9",
            "AssertionError",
        ),
        (
            "node -e 'if (f(77) !== 9) throw Error(\"too big\")'",
            'if (f(77) !== 9) throw Error("too big")',
            "Error: too big",
        ),
        ("set -x; n=77; test $(f $n) = 9 || echo 'too big; try less'", "+ test 8 = 9", "too big; try less"),
        (
            "if test $(f 77) = 9 then; fi",
            "bash: eval: line 1: `if test $(f 77) = 9 then; fi'",
            "syntax error",
        ),
        (
            "python3 - <<'EOF'\nassert f(77) == 9, (\n    'f is too big'\n)\nEOF",
            ">   assert f(77) == 9, (",
            "f is too big",
        ),
    ],
)
def test_a_check_is_taken_out_of_its_output_and_its_message_stays(check, quoted, message):
    assert without_checks(f"{quoted}\n{message}", [check]) == f"{LEFT_OUT}\n{message}"


def test_a_lone_keyword_of_the_check_hides_no_message():
    check = "python3 - <<'EOF'\ndef main():\n    return\nEOF"
    assert without_checks("f returned too much", [check]) == "f returned too much"
