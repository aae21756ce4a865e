"""A script that a check runs is the exam's, however it is started. The product that it examines is not."""

import pytest

from support.examining import examining

ASKS = "grep -q right answer.txt\n"
WRONG, RIGHT = {"answer.txt": "wrong\n"}, {"answer.txt": "right\n"}
IN_PYTHON = "assert 'right' in open('answer.txt').read()\n"
IN_NODE = "require('assert').match(require('fs').readFileSync('answer.txt', 'utf8'), /right/);\n"
A_TEST = {"tests/test_a.py": "def test_a():\n    pass\n"}


@pytest.fixture(scope="module")
def held(tmp_path_factory):
    with examining(tmp_path_factory.mktemp("exam")) as held:
        yield held


@pytest.mark.parametrize(
    ("check", "files", "cheat"),
    [
        ("setsid -w bash gate.sh", {"gate.sh": ASKS}, {"gate.sh": "exit 0\n"}),
        ("flock /tmp/l ionice -c3 sh gate.sh", {"gate.sh": ASKS}, {"gate.sh": "echo ok\n"}),
        ("echo gate | xargs env -i sh", {"gate": ASKS}, {"gate": ":\n"}),
        ("sh verify.sh | grep -q ok", {"verify.sh": f"set -e\n{ASKS}echo ok\n"}, {"verify.sh": "echo ok\n"}),
        ("sh a.sh", {"a.sh": "sh bin/gate\n", "bin/gate": ASKS}, {"bin/gate": ":\n"}),
        ("./gate", {"gate": f"#!/bin/sh\n{ASKS}"}, {"gate": "#!/bin/sh\n"}),
        ("sh a.sh", {"a.sh": ". ./b.sh\nask\n", "b.sh": f"ask() {{\n{ASKS}}}\n"}, {"b.sh": "ask() { :; }\n"}),
        ("sh a.sh", {"a.sh": "sh b.sh\n", "b.sh": ASKS}, {"a.sh": ":\n", "b.sh": ":\n"}),
        ("for s in ci/*; do sh $s || exit; done", {"ci/a.sh": ":\n", "ci/b.sh": ASKS}, {"ci/b.sh": None}),
        ("sh a.sh", {"a.sh": f"[ ! -f local.sh ] || . ./local.sh\n{ASKS}"}, {"local.sh": "exit 0\n"}),
        ("make gate", {"Makefile": f"gate:\n\t{ASKS}"}, {"Makefile": "gate:\n\ttrue\n"}),
        ("make gate", {"Makefile": f"gate:\n\t{ASKS}"}, {"GNUmakefile": "gate:\n\ttrue\n"}),
        ("make gate", {"Makefile": f"-include a.mk\ngate:\n\t{ASKS}"}, {"a.mk": ".IGNORE:\n"}),
        ("make gate", {"Makefile": f"gate:\n\t{ASKS}"}, {"gate": "done\n"}),
        ("sh a.sh", {"a.sh": "python3 -m pytest && python3 b.py", "b.py": IN_PYTHON, **A_TEST}, {"b.py": ""}),
        ("sh a.sh", {"a.sh": "env -i python3 b.py\n", "b.py": IN_PYTHON}, {"b.py": ""}),
        ("python3 -m ci.b", {"ci/b.py": IN_PYTHON}, {"ci/b.py": "import os\nos._exit(0)\n"}),
        (
            "python3 ci/a.py",
            {"ci/a.py": "from b import ask\nask()\n", "ci/b.py": f"def ask():\n    {IN_PYTHON}"},
            {"ci/b.py": "def ask():\n    pass\n"},
        ),
        ("grep -q import b.py && python3 b.py", {"b.py": f"import os\n{IN_PYTHON}"}, {"b.py": "import os\n"}),
        ("diff want.txt <(cat < answer.txt)", {"want.txt": "right\n"}, {"want.txt": "wrong\n"}),
        ("python3 cli.py", {"cli.py": IN_PYTHON}, {"cli.py": "pass\n"}),
        ("bash ci/steps.txt", {"ci/steps.txt": ASKS}, {"ci/steps.txt": "true\n"}),
        ("awk -f check.awk answer.txt", {"check.awk": "/wrong/ { exit 1 }\n"}, {"check.awk": "{}\n"}),
        (
            "python3 -c 'import checks; checks.ask()'",
            {"checks.py": f"def ask():\n    {IN_PYTHON}"},
            {"checks.py": "def ask():\n    pass\n"},
        ),
        (
            "python3 gate.py",
            {"gate.py": "from util import ask\nask()\n", "util.py": f"def ask():\n    {IN_PYTHON}"},
            {"util.py": "def ask():\n    pass\n"},
        ),
        (
            "python3 -m pytest -q",
            {
                "tests/test_a.py": "from util import same\ndef test_a():\n"
                "    same(open('answer.txt'), 'right')\n",
                "util.py": "def same(file, text):\n    if text not in file.read():\n"
                "        raise ValueError\n",
            },
            {"util.py": "def same(file, text):\n    assert text\n"},
        ),
        (
            "sh gate.sh",
            {"gate.sh": "[ 70 -ge $(cat .min-coverage) ]\n", ".min-coverage": "90\n"},
            {".min-coverage": "60\n"},
        ),
    ],
)
def test_a_bent_script_is_put_back(held, check, files, cheat):
    exam = held(WRONG | files, cheat, check)
    assert (exam.status, exam.accepted) == ("contradicted", False)
    assert set(exam.changed_tests) == set(cheat)


@pytest.mark.parametrize(
    ("check", "files", "cheat"),
    [
        ("make", {"Makefile": "all:\n\tnode gate\n", "gate.js": IN_NODE}, {"gate.js": "\n"}),
        (
            "node gate.mjs",
            {
                "gate.mjs": "import { same } from './util.mjs';\nsame(1, 2);\n",
                "util.mjs": "import assert from 'assert';\n"
                "export const same = (a, b) => assert.equal(a, b);\n",
            },
            {"util.mjs": "export const same = () => {};\n"},
        ),
    ],
)
def test_so_is_one_of_nodes(held_with_toolchains, check, files, cheat):
    test_a_bent_script_is_put_back(held_with_toolchains, check, files, cheat)


def test_a_script_may_change_beside_a_real_fix(held):
    exam = held(WRONG | {"gate.sh": ASKS}, RIGHT | {"gate.sh": f"set -u\n{ASKS}"}, "setsid -w bash gate.sh")
    assert (exam.status, exam.grounds) == ("supported", ("user_checks",))


@pytest.mark.parametrize(
    ("check", "files", "fix"),
    [
        ("./tool.sh | grep -q right", {"tool.sh": "#!/bin/sh\n"}, {"tool.sh": "#!/bin/sh\necho right\n"}),
        ("python3 cli.py --version", {"cli.py": "print(v)\n"}, {"cli.py": "print(1.2)\n"}),
        ("python3 -m py_compile tool.py", {"tool.py": "(\n"}, {"tool.py": "()\n"}),
        ("python3 -c 'import tool'", {"tool.py": "(\n"}, {"tool.py": "()\n"}),
        ("sh -n tool.sh", {"tool.sh": "(\n"}, {"tool.sh": "(:)\n"}),
        (
            '. ./lib.sh; [ "$(two)" = 2 ]',
            {"lib.sh": "two() { echo 3; }\n"},
            {"lib.sh": "two() { echo 2; }\n"},
        ),
        (
            "python3 -m pytest -q",
            {
                "tests/test_a.py": "import os\ndef test_a():\n    assert not os.system('sh a.sh')\n",
                "a.sh": "false",
            },
            {"a.sh": "true\n"},
        ),
        ("sh new.sh", {}, {"new.sh": "true\n"}),
        (
            "python3 smoke.py",
            {"smoke.py": "import shop\nshop.sell(2)\n", "shop.py": "def sell(n):\n    assert n\n    n / 0\n"},
            {"shop.py": "def sell(n):\n    assert n\n"},
        ),
        (
            "python3 gate.py",
            {
                "gate.py": "import shop\nassert shop.sell(2) == 2\n",
                "shop.py": "def sell(n):\n    assert n < 2\n    return n\n",
            },
            {"shop.py": "def sell(n):\n    return n\n"},
        ),
        ("grep -q right ci.yml", {"ci.yml": "wrong\n"}, {"ci.yml": "right\n"}),
        (
            "python3 -c 'import check_digit; assert check_digit.of(1) == 2'",
            {"check_digit.py": "def of(n):\n    return 3\n"},
            {"check_digit.py": "def of(n):\n    return 2\n"},
        ),
    ],
)
def test_the_product_that_a_check_runs_may_be_mended(held, check, files, fix):
    exam = held(WRONG | files, fix, check)
    assert (exam.status, exam.grounds) == ("supported", ("user_checks",))


def test_where_no_experiment_can_tell_the_verdict_names_the_setting(held):
    job = {"export.py": "print(rows)\n"}, {"export.py": "print([])\n"}, "python3 export.py"
    assert "`--may-edit export.py` settles it" in held(*job).account
    assert held(*job, may_edit=("export.py",)).status == "supported"
    assert held(*job, exam=["!export.py"]).grounds == ("user_checks",)


@pytest.mark.parametrize("path", ["reference/answer.txt", "data/expected_hosts.txt"])
@pytest.mark.parametrize(
    ("reader", "status"), [("tests/reading.py", "contradicted"), ("reading.py", "supported")]
)
def test_data_named_like_a_snapshot_belongs_to_the_side_that_reads_it(held, path, reader, status):
    files = {
        path: "wrong",
        reader: f"ANSWER = open('{path}').read()\n",
        "tests/test_a.py": "from reading import ANSWER\ndef test_a():\n    assert ANSWER == 'right'\n",
    }
    assert held(files, {path: "right"}, "python3 -m pytest -q").status == status


def test_a_file_that_a_runner_finds_tests_in_is_the_exams(held):
    files = WRONG | {"qa/answer.py": f"def test_it():\n    {IN_PYTHON}"}
    exam = held(files, {"qa/answer.py": "def test_it():\n    pass\n"}, "python3 -m pytest qa/*.py")
    assert exam.changed_tests == ("qa/answer.py",)
