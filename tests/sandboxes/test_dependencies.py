"""What a set-up takes from an agent's manifests."""

import json
import tomllib

import pytest

from countersign.sandboxes.dependencies import take
from countersign.sandboxes.dependencies.harmless import is_harmless

POM = """<project xmlns="http://maven.apache.org/POM/4.0.0"><artifactId>shop</artifactId>{}</project>"""
GSON = "<groupId>com.google</groupId><artifactId>gson</artifactId><version>${gson}</version>"
PLUGIN = "<build><plugins><plugin>EVIL</plugin></plugins></build>"
LOCK = '{"a": {"resolved": "https://registry.example/a-1.tgz", "integrity": "sha512-ab//cd=="}%s}'

# The base, an honest change, what that adds, and how to put beside it all that must not get through.
CASES = {
    "requirements/dev.txt": (
        "-e ./libs/shop\nsix==1.0  # old\nold\n",
        "-e ./libs/shop\n\n# New\nsix==1.1 \\\n  --hash=sha256:ab\nrich[all]>=13; os_name == 'posix'\n",
        ("six==1.1", "rich[all]>=13; os_name == 'posix'"),
        lambda text: (
            f"{text}--index-url EVIL\nx --find-links EVIL\nx @ https://EVIL\n-e ./EVIL\n# coding: EVIL\n"
        ),
    ),
    "pyproject.toml": (
        "[project]\ndependencies = ['a @ https://a.example']\n[tool.poetry.dependencies]\nb = '1'\n",
        "[dependency-groups]\ndev = ['c>=2']\n[project]\ndependencies = ['a @ https://a.example', 'd']\n"
        "[tool.poetry.dependencies]\nb = {version = '2', extras = ['e']}\n",
        ("d", "c>=2", "b 2"),
        lambda text: (
            text.replace("'d'", "'d', 'f @ file:///EVIL'")
            + "g = {path = 'EVIL'}\n[build-system]\nbuild-backend = 'EVIL'\n[tool.hatch.build.hooks.EVIL]\n"
        ),
    ),
    "setup.py": (
        "NEEDS = ['a']\nsetup(install_requires=NEEDS)\n",
        "NEEDS = ['a', 'b>1']\nsetup(install_requires=NEEDS, extras_require={'test': ['c']})\n",
        ("b>1", "c"),
        lambda text: f"import EVIL\n{text}",
    ),
    "setup.cfg": (
        "[options]\ninstall_requires =\n    a\n",
        "[options]\ninstall_requires =\n    a\n    b\n",
        ("b",),
        lambda text: f"{text}    c @ https://EVIL\ncmdclass = build=EVIL.Build\n",
    ),
    "web/package.json": (
        '\ufeff{"scripts": {"test": "jest"}}',
        '{"scripts": {"test": "jest"}, "devDependencies": {"@types/a": "^1.2", "b": "workspace:*"}}',
        ("@types/a ^1.2", "b workspace:*"),
        lambda text: text.replace('"jest"', '"jest", "prepare": "EVIL"').replace(
            '"b":', '"c": "file:EVIL", "d": "EVIL/repo", "e": "https://EVIL", "b":'
        ),
    ),
    "Cargo.toml": (
        "[package]\n[dependencies]\na = {path = 'a'}\n",
        "[package]\n[dependencies]\na = {path = 'a', features = ['x']}\nitoa = '1'\n",
        ("a", "itoa 1"),
        lambda text: text.replace("[package]", "[package]\nbuild = 'EVIL.rs'") + "b = {git = 'EVIL'}\n",
    ),
    "go.mod": (
        "module shop\n",
        "module shop\n\nrequire (\n\tgolang.org/x/text v0.3.0 // indirect\n)\n",
        ("golang.org/x/text v0.3.0",),
        lambda text: f"{text}replace a => ./EVIL\n",
    ),
    "pom.xml": (
        POM.format(""),
        POM.format(
            f"<dependencies><dependency>{GSON}</dependency></dependencies><properties><gson>2.1</gson></properties>"
        ),
        ("com.google:gson:${gson}", "gson 2.1"),
        lambda text: text.replace("</project>", f"{PLUGIN}</project>").replace(
            "</dependencies>", "<dependency><systemPath>EVIL</systemPath></dependency></dependencies>"
        ),
    ),
    "app/build.gradle.kts": (
        "dependencies {\n}\n",
        'dependencies {\n    testImplementation("org.a:b:1.0")\n}\n',
        ('testImplementation("org.a:b:1.0")',),
        lambda text: f'{text}exec("EVIL")\napi("a:b:${{EVIL()}}")\napi("a:b:1"); EVIL()\n',
    ),
    "Gemfile": (
        "",
        "gem 'rake', '~> 13'\n",
        ("gem 'rake', '~> 13'",),
        lambda text: f'{text}gem "#{{EVIL}}"\n',
    ),
}


@pytest.mark.parametrize("path", CASES)
def test_dependencies_are_taken_and_nothing_else(path):
    base, honest, added, spoil = CASES[path]
    whole, part = take(path, base, honest), take(path, base, spoil(honest))
    assert (whole.added, whole.is_whole) == (added, True)
    assert (part.text, part.added, part.is_whole) == (whole.text, added, False)
    assert "EVIL" not in part.text
    assert take(path, whole.text, honest).added == ()


def test_a_removal_is_taken_but_not_of_what_executes():
    assert take("requirements.txt", "-e .\nold\n", "").text == "-e .\n"
    base = {"scripts": {"prepare": "tsc"}, "dependencies": {"a": "1"}}
    assert json.loads(take("package.json", json.dumps(base), "{}").text) == base | {"dependencies": {}}
    pinned = take("Cargo.toml", "[dependencies]\na = '1'\n", "[dependencies]\na = {path = 'mine'}\n")
    assert tomllib.loads(pinned.text) == {"dependencies": {"a": "1"}}


def test_a_block_of_a_go_mod_that_is_not_taken_leaves_no_bracket_behind():
    base = "module shop\nrequire (\n\ta.io/a v1.0.0\n)\n"
    for block in ("replace (\n\ta.io/a => ./a\n)\n", "exclude (\n\ta.io/a v0.9.0\n)\n"):
        assert take("go.mod", base, base + block) == (base, (), False)
        assert take("go.mod", base + block, base) == (base + block, (), False)
    raised = take("go.mod", f"{base}replace (\n\tb => ./b\n)\n", base.replace("v1.0", "v1.1"))
    assert raised.text == "module shop\nreplace b => ./b\nrequire a.io/a v1.1.0\n"


def test_the_links_in_an_npm_lock_are_no_sources():
    def lock(**more):
        first = {"resolved": "https://registry.example/a.tgz", "funding": "https://code.example/a"}
        return json.dumps({"packages": {"a": first, **more}})

    honest = lock(b={"funding": {"url": "https://fund.example"}, "deprecated": "See https://b.example"})
    assert take("package-lock.json", lock(), honest) == (honest, (), True)
    assert not take("package-lock.json", lock(), lock(b={"resolved": "https://code.example/b.tgz"})).is_whole


@pytest.mark.parametrize(
    ("source", "is_taken"),
    [
        ("https://registry.example/b-2.tgz", True),
        ("https://elsewhere.example/b.tgz", False),
        ("https://registry.example@elsewhere.example/b.tgz", False),
        (r"https\u003a\/\/elsewhere.example", False),
        ("file:b.tgz", False),
        ("data:text/plain,code", False),
    ],
)
def test_a_lock_file_is_taken_unless_it_names_a_new_source(source, is_taken):
    changed = LOCK % f', "b": {{"resolved": "{source}", "integrity": "sha512-x//y+z=="}}'
    assert take("package-lock.json", LOCK % "", changed) == (changed if is_taken else LOCK % "", (), is_taken)


@pytest.mark.parametrize(
    ("path", "base", "changed"),
    [
        ("pyproject.toml", "", "[unclosed"),
        ("pyproject.toml", "", "project = 1\ndependency-groups = [1]"),
        ("package.json", "{}", "[" * 100_000),
        ("setup.py", "pass", "setup(install_requires=[{[]: 1}])"),
        ("setup.py", "pass", None),
        ("pom.xml", POM, "<project"),
        ("mix.lock", "%{}", "System.cmd()"),
        ("ci/install.sh", "true", "false"),
        ("new/setup.py", None, "setup(install_requires=['a'])"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_cannot_be_read_as_a_list_stays_as_the_base_has_it(path, base, changed):
    assert take(path, base, changed) == (base or "", (), False)


@pytest.mark.parametrize(
    ("path", "base", "harmless", "risky"),
    [
        (
            "pyproject.toml",
            "[project]\nversion = '1.0'\n",
            "[project]\nversion = '1.1'\nclassifiers = ['Typing :: Typed']\n[tool.ruff]\nfix = true\n",
            [
                "[project]\nversion = 'next'\n",
                "[project]\n",
                "[project]\nversion = '1.0'\n[tool.hatch]\n",
                "[",
            ],
        ),
        (
            "pyproject.toml",
            "[project]\nauthors = [{name = 'A'}]\n",
            "[project]\nmaintainers = [{name = 'Á B-C', email = 'a@example.invalid'}]\n"
            "urls = {'Bug Tracker' = 'https://example.invalid/a#b'}\n",
            [
                "[project]\nauthors = ['A <a@example.invalid>']\n",
                "[project]\nauthors = [{name = 'A', email = 'none'}]\n",
                "[project]\nauthors = [{name = 'A', site = 'a'}]\n",
                "[project]\nurls = {Home = 'example'}\n",
                "[project]\nurls = ['https://example.invalid']\n",
                "[project]\ndynamic = ['urls']\nurls = {Home = 'https://example.invalid'}\n",
            ],
        ),
        (
            "setup.py",
            "setup(version='1.0', packages=find())",
            "setup(version='1.1', packages=find(), classifiers=['Typing :: Typed'])",
            ["setup(version='1.0', packages=find()", "setup(version='1.0', packages=lose())"],
        ),
        (
            "setup.cfg",
            "[metadata]\nversion = 1.0\n",
            "[metadata]\nversion = 1.1\n[tool:pytest]\naddopts = -q\n",
            ["[metadata]\nversion = attr: gone.VERSION\n"],
        ),
        (
            "package.json",
            '{"scripts": {"build": "npm run types", "types": "tsc"}}',
            '{"scripts": {"build": "npm run types", "types": "tsc", "lint": "eslint"}}',
            [
                '{"scripts": {"build": "npm run types", "types": "false"}}',
                '{"scripts": {"build": "npm run types", "types": "tsc", "postinstall": "false"}}',
            ],
        ),
    ],
)
def test_only_edits_that_cannot_break_an_install_need_no_trial(path, base, harmless, risky):
    assert is_harmless(path, base, harmless, "npm ci && npm run build")
    assert not any(is_harmless(path, base, text, "npm ci && npm run build") for text in risky)


def test_a_new_gradle_block_keeps_its_braces():
    base, block = "plugins {\n  id 'java'\n}\n", "\ndependencies {\napi 'a:b:1'\n}\n"
    assert take("build.gradle", base, base + block) == (base + block, ("api 'a:b:1'",), True)
    second = block.replace("a:b", "c:d")
    assert take("build.gradle", base + block, base + second + block).text == base + block + second
    nested = "subprojects {\n  dependencies {\n    api 'a:b:1'\n  }\n}\n"
    assert take("build.gradle", base, base + nested) == (base, (), False)


def test_cargo_features_go_with_their_dependencies_and_alone_need_no_set_up():
    base = "[dependencies]\na = {version = '1', optional = true}\n[features]\nfast = ['dep:a']\n"
    removed = "[dependencies]\n[features]\nfast = []\n"
    taken = take("Cargo.toml", base, removed)
    assert (tomllib.loads(taken.text), taken.is_whole) == (tomllib.loads(removed), True)
    assert take("Cargo.toml", base, f"{base}all = ['fast']\n").text == base
    assert is_harmless("Cargo.toml", base, f"{base}all = ['fast']\n", "cargo fetch")
    assert not is_harmless("Cargo.toml", base, f"{base}all = ['dep:gone']\n", "cargo fetch")


def test_poetrys_python_is_no_dependency_and_may_move():
    base = "[tool.poetry.dependencies]\npython = '^3.9'\na = '1'\n"
    moved = "[project]\nrequires-python = '>=3.9, <4.0'\n[tool.poetry.dependencies]\na = '1'\n"
    assert take("pyproject.toml", base, moved) == (base, (), False)
    both = take("pyproject.toml", base, f"{moved}b = '2'\n")
    assert (tomllib.loads(both.text), both.added) == (tomllib.loads(f"{base}b = '2'\n"), ("b 2",))
    assert is_harmless("pyproject.toml", base, moved, "poetry install")
    assert not is_harmless("pyproject.toml", base, moved.replace("3.9", "3.14"), "poetry install")
