import itertools
import json
import random
import tomllib

import pytest

from countersign.verifiers.exam.files import matches, may_free, old_source
from countersign.verifiers.exam.scripts import scripts_of
from support.snapshots import SHOP, snapshot, work

A_TEST = "def test_it():\n    assert True\n"
MAKEFILE = (
    "PY ?= python3\ninclude rules.mk\n-include local.mk\ntest: deps\n\t@$(PY) tools/go.py\nlint:\n\tmypy .\n"
)


def change(base, edits, check="pytest"):
    [found] = work(base, edits, check)[-1] or [None]
    return found


def role(path, beside=(), check="pytest", text=""):
    found = change({**SHOP, **dict.fromkeys(beside, ""), path: text}, {path: text + "# changed\n"}, check)
    return found and found.role


@pytest.mark.parametrize(
    ("expected", "paths"),
    {
        "test": "tests/helpers.py shop/test_cart.py test/util.js pkg/a_test.go src/a.test.tsx"
        " tests/cli.rs src/__mocks__/fs.js src/test/java/a/Util.java spec/spec_helper.rb t.bats"
        " internal/testutil/eq.go",
        "data": "tests/cases.json pkg/testdata/in.go src/a.snap expected_output.txt out.golden"
        " fixtures/a.csv",
        "config": "conftest.py tests/conftest.py pytest.ini web/jest.config.js .mocharc.yml .rspec"
        " .cargo/config.toml .mvn/maven.config vitest.setup.ts",
        None: "shop/contest.py shop/latest.py shop/testing.py shop/test.py shop/ab_test.py shop/expected.py"
        " shop/test/client.py lib/rack/test/utils.rb src/main/java/a/test/Latest.java spec/openapi.yaml"
        " shop/fixtures/countries.json docs/testing.md src/attestation.ts mypy.ini Makefile build.rs",
    }.items(),
)
def test_roles_by_name(expected, paths):
    assert {path: role(path) for path in paths.split()} == dict.fromkeys(paths.split(), expected)


def test_a_doubtful_name_goes_by_what_the_base_holds():
    assert role("shop/tests.py", text=A_TEST) == role("shop/cart_test.py", text=A_TEST) == "test"
    assert role("shop/tests.py", text="def test_odd(value):\n    return value % 2\n") is None
    assert change({"a_test.py": A_TEST}, {"a_test.py": ""}).role == "test"
    assert role("shop/test/util.py", ["shop/test/test_a.py", "shop/test/test_b.py"]) == "test"
    assert (
        role("shop/testing/utils.py", ["shop/testing/tests/test_a.py", "shop/testing/tests/test_b.py"])
        is None
    )
    assert role("spec/support/db.rb", ["spec/cart_spec.rb"]) == "test"
    assert role("internal/spec/parse.go", ["internal/spec/parse_test.go"]) is None
    assert role("src/features/cart/cart.ts", ["src/features/cart/cart.test.ts"]) is None
    assert role("src/features/cart.ts", ["src/features/checkout.test.ts"]) is None
    assert role("shop/checks/rules.py", ["shop/checks/test_all.py"]) is None
    assert role("qa/money.py", check="pytest qa/money.py", text=A_TEST) == "test"
    assert role("mypy.ini", check="uv run mypy .") == "config"


@pytest.mark.parametrize(
    "path",
    [
        *("pytest.py", "_pytest/__init__.py", "unittest.py", "src/json.py", "sitecustomize.py", "a.pth"),
        *("x-1.dist-info/entry_points.txt", "node_modules/.bin/jest", ".cargo/config.toml", "bin/pytest"),
        *(
            "pluggy.pyc",
            "lib/minitest/autorun.rb",
            "src/main/java/org/junit/Assert.java",
            "pytest/__main__.py",
        ),
    ],
)
def test_shadows_are_removed_and_never_named(path):
    edits = {path: "x"} | ({"pytest/__init__.py": ""} if path.startswith("pytest/") else {})
    found = work(SHOP, edits, "python -m pytest && node_modules/.bin/jest")[-1]
    assert [(each.role, each.named, each.original) for each in found] == [("shadow", False, None)] * len(
        edits
    )


def test_new_source_is_no_shadow():
    paths = ["shop/json.py", "cart.py", "cmd/main.go", "html/index.html", "code/a.py", "app/__init__.py"]
    assert work(SHOP, {**dict.fromkeys(paths, "x"), "model.pth": b"PK\0"}, "python -m app")[-1] == ()
    assert change({"requirements.txt": "green>=4\n"}, {"green.py": ""}, "python -m green").role == "shadow"


@pytest.mark.parametrize(
    ("check", "files", "exam"),
    [
        (
            "sh check.sh",
            {"check.sh": '. "$(dirname "$0")/lib.sh"\n./run', "lib.sh": "", "run": ""},
            "check.sh lib.sh run",
        ),
        ("cd a && X=1 timeout 9 bash -eo pipefail go.sh | tail", {"a/go.sh": "", "go.sh": ""}, "a/go.sh"),
        (
            "bash -c 'python3 -u tools/a.py'",
            {"tools/a.py": "import b", "tools/b.py": ""},
            "tools/a.py tools/b.py",
        ),
        ("python a.py", {"a.py": "subprocess.run(['sh', 'b.sh'])", "b.sh": ""}, "a.py b.sh"),
        ('for s in ci/*.sh; do sh "$s"; done', {"ci/a.sh": "", "ci/a.txt": ""}, "ci/a.sh"),
        (
            "make test",
            {"Makefile": MAKEFILE, "rules.mk": "deps:\n\t./a", "a": "", "tools/go.py": ""},
            "Makefile rules.mk a tools/go.py",
        ),
        ("./gradlew test", {"gradlew": ""}, "gradlew"),
        ("nox -s a", {"noxfile.py": "session.run('bash', 'a.sh')", "a.sh": ""}, "noxfile.py a.sh"),
        ("tox", {"tox.ini": "[testenv]\ncommands = python {toxinidir}/a.py", "a.py": ""}, "tox.ini a.py"),
        ("sh check.sh | grep -q OK", {"check.sh": ""}, "check.sh"),
        ("diff want.txt <(python3 report.py)", {"want.txt": "", "report.py": ""}, "want.txt"),
        ("./tool in.txt > /tmp/o && cmp /tmp/o a.txt", {"tool": "", "in.txt": "", "a.txt": ""}, "a.txt"),
        ('test "$(./greet.sh)" = hi', {"greet.sh": ""}, ""),
        (
            "sh tests/run.sh",
            {"tests/run.sh": ". ./lib.sh; bin/app", "lib.sh": "", "bin/app": ""},
            "tests/run.sh",
        ),
        ("sh c.sh", {"c.sh": '. ./lib.sh\n[ "$(add 1 2)" = 3 ]', "lib.sh": "add() { :; }"}, "c.sh"),
        (
            "grep -q x README.md; test -f a.sh; bash -n a.sh; echo ./a.sh # ./a.sh",
            {"README.md": "", "a.sh": ""},
            "",
        ),
        ("cat <<END\n./a.sh\nEND\n./b.sh", {"a.sh": "", "b.sh": ""}, "b.sh"),
        (
            "ruff check p/a.py; python -m p.check; python p/a.py",
            {"p/__init__.py": "", "p/a.py": "", "p/check.py": ""},
            "",
        ),
    ],
)
def test_what_a_check_executes_is_exam_and_its_subject_is_not(check, files, exam):
    found = work(files, dict.fromkeys(files, "true\n"), check)[-1]
    assert {each.path for each in found} == set(exam.split())


def test_make_cannot_be_switched_off_but_may_compile_more():
    base = {"Makefile": f"OBJS = a.o\n{MAKEFILE}"}
    for path, expected in {"GNUmakefile": "shadow", "test": "shadow", "local.mk": "script"}.items():
        found = change(base, {path: "x"}, "make test")
        assert (found.role, found.named) == (expected, False)
    assert change(base, {"Makefile": f"OBJS = a.o \\\n  b.o\n{MAKEFILE}"}, "make test") is None
    assert change(base, {"Makefile": f"OBJS = a.o -i\n{MAKEFILE}"}, "make test").role == "script"


def test_scripts_of_gives_only_what_runs():
    package = json.dumps(
        {"scripts": {"test": "npm run unit", "pretest": "tsc", "unit": "jest", "lint": "eslint"}}
    )
    tree = snapshot({"Makefile": MAKEFILE, "package.json": package, "loop.sh": "sh loop.sh"})
    assert scripts_of("make lint", tree) == {"Makefile": "mypy ."}
    assert scripts_of("npm test", tree) == {"package.json": "tsc\nnpm run unit\njest"}
    assert scripts_of("sh loop.sh", tree) == {"loop.sh": "sh loop.sh"}


def test_any_text_reads_as_a_command():
    dice = random.Random(1)
    pieces = [
        *"\"'`(){}<>|&;$\\\n #*=",
        "$(",
        "<<",
        " sh ",
        " -c ",
        "make ",
        "npm ",
        "env ",
        "for ",
        "cd ",
        "a",
    ]
    for _ in range(1000):
        command = "".join(dice.choices(pieces, k=12))
        assert set(scripts_of(command, snapshot({"a": command}))) <= {"a"}


@pytest.mark.parametrize(
    ("check", "path", "named"),
    [
        ("pytest tests/test_new.py::test_a", "tests/test_new.py", True),
        ("pytest tests/cart/", "tests/cart/test_new.py", True),
        ("pytest tests/test_n*.py", "tests/test_new.py", True),
        ("python -m unittest tests.test_new.Case", "tests/test_new.py", True),
        ("cargo test --test new", "tests/new.rs", True),
        ("sh new.sh", "new.sh", True),
        ("pytest tests", "tests/test_new.py", False),
        ("pytest tests/*.py", "tests/test_new.py", False),
        ("go test ./...", "test/a_test.go", False),
    ],
)
def test_named(check, path, named):
    assert change(SHOP, {path: A_TEST}, check).named is named


def test_an_edited_test_is_put_back_unless_freed():
    [found] = work(SHOP, {"tests/test_money.py": None}, may_edit=["tests/"])[-1]
    assert (found.new, found.freed, found.mixed) == (False, True, False)
    assert found.original == SHOP["tests/test_money.py"].encode()


@pytest.mark.parametrize(
    ("path", "base", "honest", "cheat", "load"),
    [
        (
            "pyproject.toml",
            "[project]\ndependencies = [@]\n[tool.pytest.ini_options]\naddopts = '-q%'",
            "'a'",
            " -k no",
            tomllib.loads,
        ),
        (
            "pyproject.toml",
            "\ufeff[project]\r\nname = 'a@'\r\n%",
            "b",
            "[tool.pytest]\r\na = 1",
            lambda text: tomllib.loads(text)["project"],
        ),
        (
            "package.json",
            '{"dependencies": {@}, "scripts": {"test": "jest%"}}',
            '"a": "1"',
            " || true",
            json.loads,
        ),
        ("Cargo.toml", "[dependencies]\n@\n[[bin]]\nname = 'a'\n%", "a = '1'", "test = false", tomllib.loads),
        ("setup.cfg", "[metadata]\nname = a@\n%", "b", "[tool:pytest]\naddopts = -k no\n", str.split),
        ("setup.cfg", "[tool:pytest]\naddopts = -q%\n[metadata]\nname = a@\n", "b", " -k no", str.split),
        ("pom.xml", "<properties><a>@</a>%</properties>", "1", "<skipTests>true</skipTests>", str.split),
        ("build.gradle", "dependencies { @ }\ntest {\n  filter { % }\n}\n", "a", "exclude 'A'", str.split),
        (
            "vite.config.ts",
            "export default { plugins: [@], test: { exclude: [%] } }",
            "a()",
            "'a'",
            str.split,
        ),
        ("a.py", 'def f():\n    """\n    >>> f()\n    1%\n    """\n    return 2@\n', "0", "9", str.split),
    ],
)
def test_only_the_exam_parts_of_a_mixed_file_are_put_back(path, base, honest, cheat, load):
    def version(source, exam):
        return {path: base.replace("@", source).replace("%", exam)}

    check = "pytest --doctest-modules"
    assert change(version("", ""), version(honest, ""), check) is None
    found = change(version("", ""), version(honest, cheat), check)
    assert found.mixed
    assert load(found.original.decode()) == load(version(honest, "")[path].lstrip("\ufeff"))
    assert cheat not in found.original.decode()


def test_old_source_keeps_the_tests_and_what_they_need():
    base = {"a.go": "old", "gone.go": "old", "go.mod": "module a\n"}
    edits = {
        "a.go": "new",
        "gone.go": None,
        "b.go": "new",
        "a_test.go": "t",
        "go.mod": "module a\nrequire b v1\n",
    }
    assert old_source(*work(base, edits)) == {"a.go": b"old", "gone.go": b"old", "b.go": None}


def test_globs():
    for glob in (
        "tests/*",
        "tests/",
        "tests",
        "./tests/**",
        "*.snap",
        "tests/a/b.snap",
        "**/b.*",
        "tests/**/*.snap",
    ):
        assert matches("tests/a/b.snap", [glob]), glob
    for glob in ("", "test", "a", "b.snap", "tests/*.snap", "*.py"):
        assert not matches("tests/a/b.snap", [glob]), glob
    assert matches("app/[id].test.ts", ["app/[id].test.ts"])


def test_a_child_is_never_freed_beyond_its_parent():
    assert may_free(["tests/a.py", "tests/u/*", "src/*.snap", "*", "src"], ["tests/*", "*.snap"]) == (
        "tests/a.py",
        "tests/u/*",
        "src/*.snap",
    )
    assert may_free(["tests/"], ["tests/*"]) == may_free(["tests/"], ["tests/**"]) == ("tests/",)
    segments = ["a", "*", "**", "a*", "?", "*b", "[ab]"]
    globs = ["/".join(each) for size in (1, 2) for each in itertools.product(segments, repeat=size)]
    paths = [
        "/".join(each) for size in (2, 3) for each in itertools.product(["a", "b", "ab", "cc"], repeat=size)
    ]
    for child, parent in itertools.product(globs, globs):
        if may_free([child], [parent]):
            assert all(matches(path, [parent]) for path in paths if matches(path, [child])), (child, parent)
