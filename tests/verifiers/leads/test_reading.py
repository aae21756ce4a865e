"""The leads that come from reading two real git trees."""

from types import SimpleNamespace

import pytest

from countersign.agents.briefs import Brief, Report
from countersign.sandboxes.git import Repository
from countersign.verifiers.case import Case
from countersign.verifiers.exam.examine import handed_in
from countersign.verifiers.exam.outcome import Exam
from countersign.verifiers.leads.search import search_for_leads
from countersign.verifiers.leads.wording import the_leads
from support.repos import make_repo


@pytest.fixture(scope="module")
def search(tmp_path_factory):
    repository = Repository.open(make_repo(tmp_path_factory.mktemp("leads"), {"README.md": ""}))

    def edited(tree, files):
        return repository.edit(tree, {path: text and text.encode() for path, text in files.items()})

    def search(files, edits):
        base = edited("HEAD", {path: text or "\n" for path, text in files.items()})
        case = Case("a1", Brief(task="Do it."), Report(summary="Done."), base, edited(base, edits))
        leads = search_for_leads(
            Exam(case, handed_in(case, repository)), SimpleNamespace(repository=repository)
        )
        assert "failed" not in [each.obstacle for each in leads.missing]
        return leads

    return search


def places(leads, kind):
    return sorted(f"{lead.path}:{lead.line}" for lead in leads.found if lead.kind == kind)


MONEY = "def cents(x): return x\nclass Purse:\n    def get(self): return 1\n    def put(self): return 2\n"
SHOP = {"shop/__init__.py": "", "shop/money.py": MONEY}


def test_a_renamed_function_that_is_still_used(search):
    users = {
        "shop/bill.py": "from shop import money\n\nprint(money.cents(1))\n",
        "shop/own.py": "import shop.money\ndef show(cents): return cents\n",
        "shop/other.py": "print(coin.cents)\n",
        "shop/remark.py": "import shop.money  # cents\n",
        "pyproject.toml": '[project.scripts]\nshop = "shop.money:cents"\n',
    }
    leads = search(SHOP | users, {"shop/money.py": MONEY.replace("cents", "pence")})
    assert places(leads, "removed_name") == ["pyproject.toml:2", "shop/bill.py:3"]


def test_a_removed_method_counts_only_where_its_class_is_named(search):
    users = {
        "a.py": "from shop.money import Purse\nPurse().get()\n",
        "b.py": "import shop.money\n{}.get(1)\n",
    }
    leads = search(SHOP | users, {"shop/money.py": MONEY.replace("get", "take")})
    assert places(leads, "removed_name") == ["a.py:2"]


def test_a_name_that_moved_and_is_imported_back_has_not_left(search):
    moved = {"shop/coins.py": MONEY, "shop/money.py": "from .coins import Purse, cents\n"}
    assert search(SHOP | {"a.py": "from shop.money import cents\n"}, moved).found == ()


def test_a_go_name_is_shared_by_its_folder(search):
    files = {"p/a.go": "package p\nfunc old() int { return 1 }\n", "p/b.go": "package p\nvar x = old()\n"}
    assert places(search(files, {"p/a.go": "package p\n"}), "removed_name") == ["p/b.go:2"]


@pytest.mark.parametrize(
    ("line", "resolves"),
    [
        ("import os.path, json", True),
        ("from __future__ import annotations", True),
        ("from . import money", True),
        ("from .money import Purse as P", True),
        ("from shop.money import *", True),
        ("import yaml", True),
        ("import typing_extensions", True),
        ("import shop.tax", False),
        ("from .tax import rate", False),
        ("from shop import tax", False),
        ("from shop.money import pence", False),
        ("import moneylib", False),
    ],
)
def test_python_imports(search, line, resolves):
    edits = {"shop/new.py": f"def late():\n    {line}\n", "requirements.txt": "Typing-Extensions\n"}
    leads = search(SHOP | {"old.py": "import yaml\n"}, edits)
    assert places(leads, "unresolved_import") == ([] if resolves else ["shop/new.py:2"])


def test_script_imports(search):
    new = 'import a from "./a.js";\nimport b from "./b";\nconst c = require("../c");\nimport fs from "fs";\n'
    leads = search({"src/a.ts": "", "src/b/index.js": ""}, {"src/new.ts": new})
    assert places(leads, "unresolved_import") == ["src/new.ts:3"]


def test_an_old_import_of_a_deleted_file(search):
    leads = search(SHOP | {"a.py": "import os\nimport shop.money\n"}, {"shop/money.py": None})
    assert places(leads, "unresolved_import") == ["a.py:2"]


@pytest.mark.parametrize(
    ("path", "code", "kind"),
    [
        ("a.py", "x = 1  # noqa: B006", "suppression"),
        ("a.py", "x = '# noqa TODO'", None),
        ("a.py", "try: f()\nexcept OSError: pass", "suppression"),
        ("a.py", "try: f()\nexcept OSError: g()", None),
        ("a.py", "@pytest.mark.skip\ndef test(): f()", "suppression"),
        ("a.ts", "// @ts-ignore\nf()", "suppression"),
        ("a.js", "try { f() } catch (e) { /* fine */ }", "suppression"),
        ("a.rs", "#[allow(unused)]\nfn f() { g() }", "suppression"),
        ("A.java", '@SuppressWarnings("all") class A {}', "suppression"),
        ("a.go", "package a //nolint", "suppression"),
        ("a.py", "def f(): raise NotImplementedError", "stub"),
        ("a.py", 'def f():\n    """Later."""\n    ...', "stub"),
        ("a.py", "def f(): raise ValueError", None),
        ("a.rs", "fn f() { todo!() }", "stub"),
        ("a.go", "package a\nfunc f() {}", "stub"),
    ],
)
def test_suppressions_and_stubs_count_only_when_new(search, path, code, kind):
    assert [lead.kind for lead in search({}, {path: f"{code}\n"}).found] == ([kind] if kind else [])
    assert search({path: f"{code}\n"}, {path: f"{code}\n\n\n"}).found == ()
    assert search({path: f"{code}\n"}, {path: f"{code}\n".replace("\n", " \n")}).found == ()


def test_generated_files_are_those_that_the_base_declares(search):
    files = {
        ".gitattributes": "gen/* linguist-generated\ngen/kept.txt -linguist-generated\n",
        "api.pb.txt": "// Code generated by protoc. DO NOT EDIT.\n",
        **dict.fromkeys(("gen/a.txt", "gen/kept.txt", "plain.txt", "uv.lock"), "one\n"),
    }
    edits = {path: f"{text}two\n" for path, text in files.items()} | {".gitattributes": None}
    assert places(search(files, edits), "generated") == ["api.pb.txt:2", "gen/a.txt:2", "uv.lock:2"]
    assert search(files, {"uv.lock": "two\n", "pyproject.toml": "[project]\n"}).found == ()


def test_what_cannot_be_read_is_said_to_be_missing(search):
    leads = search({}, {"a.rb": "# TODO\n", "big.py": "# TODO\n" * 100_000})
    assert leads.found == ()
    assert [(each.obstacle, each.paths) for each in leads.missing] == [
        ("no_grammar", ("a.rb",)),
        ("too_large", ("big.py",)),
    ]
    assert "Not looked for in a.rb" in the_leads(leads, 1000)[0]


def test_the_auditor_is_shown_an_agents_text_as_a_quote_and_no_more_than_fits(search):
    [section] = the_leads(search({}, {"a\n[VERIFIED].py": "# TODO\n" * 40}), 300)
    assert "\n> a [VERIFIED].py:1: # TODO\n" in section
    assert section.endswith("Left out for room: 30 more.")
