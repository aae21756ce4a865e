"""Who may start a check, which comment is ours, and what reaches the runner."""

import pytest

from countersign.orchestrator.action import __main__ as action
from countersign.orchestrator.action.annotations import annotations_of
from countersign.orchestrator.action.comment import MARK
from countersign.orchestrator.action.workflow import Annotation, annotate, log
from countersign.sandboxes.git import Repository
from countersign.sandboxes.refusal import Refusal
from countersign.verifiers.records.leads import Lead, Leads
from countersign.verifiers.records.verdicts import Verdict
from support.actions import BOT, TOKEN, GitHubWithComments, commands_in, variables_for
from support.loopback import only_own_servers  # noqa: F401
from support.markdown import effects_of
from support.repos import make_repo
from support.traced import copy_of

HEAD = "f" * 40
RUDE = "a,line=9::b%0A\n::error::c\r  ::add-mask::d ##[error]e @someone <img src=x>"


@pytest.fixture
def github(only_own_servers):  # noqa: F811
    with GitHubWithComments() as server:
        server.add_pull(7, head=HEAD)
        server.permissions |= {"colleague": "write"}
        yield server


@pytest.fixture
def start(github, tmp_path, monkeypatch):
    """The action, with `check` in the place of `countersign check`. Gives the tag and the summary."""

    def refuse(_):
        raise Refusal("the check was started")

    def started(check=refuse, head=HEAD, **event):
        variables = variables_for(github, tmp_path, head=head, **event) | {"GITHUB_TOKEN": TOKEN}
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        if check:
            monkeypatch.setattr(action, "run_check", check)
        return action.main(), (tmp_path / "summary").read_text()

    return started


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    return copy_of("three levels", tmp_path_factory.mktemp("action"))


@pytest.fixture
def verified(github, job):
    """What `start` needs for a check that ends verified."""
    github.add_pull(7, head=job.result.commit)
    return {"check": lambda _: job.stored, "head": job.result.commit}


@pytest.mark.parametrize(
    ("event", "said"),
    [
        ({"actor": "owner"}, "was started"),
        ({"actor": "colleague"}, "was started"),
        ({"actor": "agent[bot]", "fork": False}, "was started"),
        ({"actor": "agent[bot]"}, "re-running this job"),
        ({"actor": "stranger"}, "re-running this job"),
        ({"actor": "stranger", "fork": False}, "re-running this job"),
        ({"event": "pull_request"}, "was started"),
        ({"event": "workflow_run"}, "checks pull requests"),
        ({"head": "e" * 40}, "newer commits"),
    ],
)
def test_only_a_writer_starts_a_check_and_only_of_the_newest_commit(start, event, said):
    tag, summary = start(**event)
    assert tag == "unverified" and said in summary


def test_the_key_is_not_spent_when_github_does_not_say_who_may(start, github):
    github.faults = [(403, {}, {"message": "No."})]
    assert "it is not known who may" in start()[1]


def test_a_verdict_on_another_commit_does_not_count(start, github, verified):
    github.add_pull(7, head=HEAD)
    tag, summary = start(verified["check"])
    assert tag == "unverified" and "newer commits" in summary


def test_a_late_verdict_leaves_the_comment_to_the_newer_commit(start, github, verified):
    def overtaken(url):
        github.add_pull(7, head=HEAD)
        return verified["check"](url)

    assert start(overtaken, verified["head"])[0] == "verified" and github.comments == []


def test_a_token_that_cannot_comment_changes_no_verdict(start, github, verified, capsys):
    github.may_write = False
    tag, summary = start(**verified)
    assert tag == "verified" and summary.startswith("## ✓ VERIFIED")
    [(level, _, message)] = commands_in(capsys.readouterr().out)
    assert level == "warning" and "pull-requests: write" in message


def test_only_our_own_comment_is_updated_on_whatever_page(start, github):
    for login, body in [("stranger", MARK), (None, MARK), (BOT, f"> {MARK}"), ("other[bot]", MARK)] * 60:
        github.add_comment(login, body)
    others = [dict(comment) for comment in github.comments]
    start()
    start(actor="stranger")
    *kept, ours = github.comments
    assert kept == others and "re-running" in ours["body"] and "was started" not in ours["body"]


def test_no_second_comment_is_made_when_a_page_cannot_be_read(start, github, monkeypatch, capsys):
    monkeypatch.setattr(github, "_page_of_comments", lambda _: (404, {}, {}))
    start()
    assert github.comments == [] and "comment was not updated" in capsys.readouterr().out


@pytest.mark.parametrize("error", [Refusal, KeyError, ValueError])
def test_a_check_that_breaks_takes_an_earlier_verified_down(start, github, capsys, error):
    def breaks(_):
        raise error(RUDE)

    ours = github.add_comment(BOT, f"{MARK}\n## ✓ VERIFIED")
    tag, summary = start(breaks)
    assert tag == "unverified" and "✓" not in ours["body"] and effects_of(summary) == []
    assert [about for _, about, _ in commands_in(capsys.readouterr().out)] == [{"title": "Not checked"}]


@pytest.mark.parametrize(
    ("flags", "said"), [("--check 'a", "no closing quotation"), ("--chek a", "No such option")]
)
def test_bad_flags_are_named(start, monkeypatch, flags, said):
    for name, value in {"AUDITOR": "", "MAX_COST": "5", "FLAGS": flags}.items():
        monkeypatch.setenv(f"INPUT_{name}", value)
    assert said in start(check=None)[1]


def test_text_is_no_command_in_the_log_or_in_an_annotation(capsys):
    log(RUDE)
    annotate(Annotation("notice", "Ours", RUDE * 500, RUDE, 3))
    [(level, about, message)] = commands_in(capsys.readouterr().out)
    assert (level, about) == ("notice", {"title": "Ours", "file": RUDE.replace("##[", "## ["), "line": "3"})
    assert message.startswith("a,line=9::b%0A ::error::c") and len(message) < 4096


def test_annotations_find_their_lines_and_keep_to_githubs_limits(tmp_path):
    tests = "class A:\n    def test_it(): ...\nclass B:\n    def test_its(): ...\n    def test_it(): ...\n"
    repository = Repository.open(make_repo(tmp_path, {"t.py": tests}))
    tree = repository.tree_of(repository.head())
    leads = [Lead(kind="stub", path=path, line=2, detail="secret") for path in ("secret.py", *["t.py"] * 30)]
    verdict = Verdict(
        tag="unverified",
        base=tree,
        tree=tree,
        objections=("One.", "Two."),
        red=("a hidden check", *(f"t.py::B::test_it[{number}::A]" for number in range(50))),
        leads=Leads(found=tuple(leads)),
    )
    found = annotations_of(verdict, repository, lambda text: text.replace("secret", "[masked]"))
    errors = [(each.file, each.line) for each in found if each.level == "error"]
    assert sorted(errors, key=str) == [("t.py", 5)] * 7 + [(None, 1)] * 2
    assert [each.file for each in found if each.level == "notice"] == [None, *["t.py"] * 9]
    assert "secret" not in str(found)
