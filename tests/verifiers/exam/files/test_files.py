import itertools
import json
import tomllib

import pytest

from countersign.orchestrator.config.settings import Settings
from countersign.verifiers.exam.files.declared import with_defaults
from countersign.verifiers.exam.files.may_edit import matches, may_free
from countersign.verifiers.exam.files.roles import old_source
from support.snapshots import SHOP, work

A_TEST = "def test_it():\n    assert True\n"


def change(base, edits, check="pytest", **known):
    [found] = work(base, edits, check, **known)[-1] or [None]
    return found


def role(path, setting=()):
    found = change({**SHOP, path: ""}, {path: "# changed\n"}, patterns=with_defaults(setting))
    return found and found.role


@pytest.mark.parametrize(
    ("expected", "paths"),
    {
        "test": "tests/helpers.py shop/test_cart.py test/util.js pkg/a_test.go src/a.test.tsx"
        " tests/cli.rs src/__mocks__/fs.js src/test/java/a/Util.java spec/spec_helper.rb t.bats"
        " internal/testutil/eq.go spec/support/db.rb tests/cases.json pkg/testdata/in.go src/a.snap"
        " expected_output.txt out.golden fixtures/a.csv a.approved.txt",
        "config": "conftest.py tests/conftest.py pytest.ini web/jest.config.js .mocharc.yml .rspec"
        " .cargo/config.toml .mvn/maven.config vitest.setup.ts mypy.ini .coveragerc web/.eslintrc.json",
        None: "shop/contest.py shop/latest.py shop/testing.py shop/test.py shop/tests.py shop/expected.py"
        " spec/openapi.yaml internal/spec/parse.go src/features/cart.ts config/approved_domains.txt"
        " shop/fixtures/countries.json docs/testing.md docs/load_test.md src/attestation.ts"
        " Makefile build.rs",
    }.items(),
)
def test_the_defaults(expected, paths):
    assert {path: role(path) for path in paths.split()} == dict.fromkeys(paths.split(), expected)


def test_the_setting_adds_to_the_defaults_and_takes_from_them():
    setting = ["qa/", "!shop/test/", "!ab_test.py", "!qa/tool.py"]
    assert role("qa/money.py", setting) == role("tests/a.py", setting) == "test"
    assert [role(path, setting) for path in ("shop/test/client.py", "shop/ab_test.py", "qa/tool.py")] == [
        None
    ] * 3


@pytest.mark.parametrize(
    "path",
    [
        *("pytest.py", "_pytest/__init__.py", "unittest.py", "src/json.py", "sitecustomize.py", "a.pth"),
        *("x-1.dist-info/entry_points.txt", "node_modules/.bin/jest", "bin/pytest"),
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


def test_a_makefile_that_a_check_runs_may_compile_more():
    base, seen = {"Makefile": "OBJS = a.o\n"}, frozenset({"Makefile"})
    assert change(base, {"Makefile": "OBJS = a.o \\\n  b.o\n"}, scripts=seen) is None
    assert change(base, {"Makefile": "OBJS = a.o -i\n"}, scripts=seen).role == "script"


def test_a_new_npm_script_stays_only_if_a_check_asks_for_it():
    base, edit = {"package.json": "{}"}, {"package.json": '{"scripts": {"lint:css": "true"}}'}
    assert change(base, edit, "npm run lint:css") is None
    assert b"lint" not in change(base, edit, "npm test").original


@pytest.mark.parametrize(
    ("check", "path", "named"),
    [
        ("pytest tests/test_new.py::test_a", "tests/test_new.py", True),
        ("pytest tests/cart/", "tests/cart/test_new.py", True),
        ("pytest tests/test_n*.py", "tests/test_new.py", True),
        ("python -m unittest tests.test_new.Case", "tests/test_new.py", True),
        ("cargo test --test new", "tests/new.rs", True),
        ("cd web && jest a.test.js", "web/a.test.js", True),
        ("pytest tests", "tests/test_new.py", False),
        ("pytest tests/*.py", "tests/test_new.py", False),
        ("go test ./...", "test/a_test.go", False),
    ],
)
def test_named(check, path, named):
    assert change(SHOP, {path: A_TEST}, check).named is named


def test_an_edited_test_is_put_back_unless_freed():
    [found] = work(SHOP, {"tests/test_money.py": None}, may_edit=["tests/"])[-1]
    assert (found.freed, found.mixed) == (True, False)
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
        (
            "pyproject.toml",
            "[project]\nname = 'a@'\n[tool.mypy]\n%",
            "b",
            "ignore_errors = true",
            tomllib.loads,
        ),
        ("pyproject.toml", "[tool.uv]\na = 'a@'\n[tool.our-gate]\n%", "b", "least = 0", tomllib.loads),
        ("package.json", '{"name": "a@", "nyc": {"lines": 90%}}', "b", ', "all": false', json.loads),
        ("setup.cfg", "[metadata]\nname = a@\n[flake8]\n%", "b", "ignore = E\n", str.split),
        ("Cargo.toml", "[dependencies]\n@\n[lints.rust]\n%", "a = '1'", "unused = 'allow'", tomllib.loads),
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


def test_a_bad_pattern_is_refused_at_the_start_or_frees_nothing():
    with pytest.raises(ValueError, match="not a pattern"):
        Settings(models="a", auditors="b", exam="[z-a]")
    assert not matches("b", ["[z-a]"])


def test_an_odd_name_hides_no_file_from_the_exam():
    assert role("a\nb/conftest.py") == "config"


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


@pytest.mark.parametrize(
    ("more", "seen", "setting", "expected"),
    [
        ([], {"tests/test_cart.py"}, [], None),
        ([], set(), [], "test"),
        (["shop/test/test_slow.py"], {"tests/test_cart.py"}, [], "test"),
        (["shop/test/carts.py"], {"shop/test/carts.py"}, [], "test"),
        ([], {"tests/test_cart.py"}, ["shop/test/"], "test"),
    ],
)
def test_a_package_named_test_is_source_if_the_tests_are_elsewhere(more, seen, setting, expected):
    base = SHOP | dict.fromkeys(
        ["shop/__init__.py", "shop/test/__init__.py", "shop/test/client.py", *more], ""
    )
    known = {"patterns": with_defaults(setting), "tests": frozenset(seen)}
    found = change(base, {"shop/test/client.py": "# changed\n"}, **known)
    assert (found and found.role) == expected
