"""Which commits `check` is about, and which of their author's words count."""

import pytest

from countersign.orchestrator.config.submitted import submission
from countersign.orchestrator.config.toml_file import settings_file_at
from countersign.sandboxes.git import Repository
from countersign.sandboxes.refusal import Refusal
from countersign.verifiers.claims.description import own_words
from support.branches import commit
from support.repos import git, make_repo


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    """`theirs` has been merged into `main`, which had moved on."""
    repo = make_repo(tmp_path_factory.mktemp("repo"), {"countersign.toml": "checks = 'old'"})
    commit(repo, {"a": "1"}, "First", on="theirs")
    commit(repo, {"a": "2"}, "Second\n\nSigned-off-by: Test <test@example.invalid>")
    commit(repo, {"countersign.toml": "checks = 'new'".encode("utf-16")}, "Ours", on="main")
    git(repo, "merge", "--quiet", "--message=Merge", "theirs")
    git(repo, "branch", "twice", "theirs")
    git(repo, "tag", "twice", "main")
    git(repo, "update-ref", "refs/remotes/origin/afar", "theirs")
    git(repo, "branch", "apart", git(repo, "commit-tree", "-m", "Apart", "main^{tree}"))
    return repo


@pytest.mark.parametrize(
    ("name", "base", "head", "fork", "says"),
    [
        ("theirs", "main~1", "theirs", "main~2", ("First", "Second")),
        ("main~1..theirs", None, "theirs", "main~2", ("First", "Second")),
        ("main~1...theirs~1", None, "theirs~1", "main~2", ("First",)),
        ("main~1..", None, "main", "main~1", ("First", "Second", "Merge")),
        ("HEAD", "theirs", "main", "theirs", ("Ours", "Merge")),
    ],
)
def test_the_base_is_the_merge_base_and_the_words_are_the_branchs_own(repo, name, base, head, fork, says):
    work = submission(Repository.open(repo), name, base, "Do it", None).submitted
    assert [work.head, work.base] == git(repo, "rev-parse", head, fork).split()
    assert work.says == says


def test_the_settings_are_those_of_the_commit_that_the_work_is_meant_for(repo):
    work = submission(repository := Repository.open(repo), "theirs", "main~1", "Do it", None).submitted
    assert settings_file_at(repository, work.target) == {"checks": ("new",)}


@pytest.mark.parametrize(
    ("name", "base", "task", "says", "refusal"),
    [
        ("theirs", "main", "Do it", None, "nothing to check"),
        ("theirs", None, "Do it", None, "the base is missing"),
        ("theirs", "main~1", " ", None, "the task is missing"),
        ("main..theirs", "main", "Do it", None, "both a range and --base"),
        ("afar", "main~1", "Do it", None, "did you mean origin/afar"),
        ("--output=x", "main~1", "Do it", None, "there is no commit or branch"),
        ("^theirs", "main~1", "Do it", None, "there is no commit or branch"),
        ("theirs", "twice", "Do it", None, "more than one thing"),
        ("apart", "main", "Do it", None, "share no history"),
        pytest.param("theirs", "main~1", "Do it", "long " * 30_000, "over 100,000", id="long"),
    ],
)
def test_what_cannot_be_checked_is_refused_with_its_cause(repo, name, base, task, says, refusal):
    with pytest.raises(Refusal, match=refusal):
        submission(Repository.open(repo), name, base, task, says)


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("\ufeffA\r\n<!-- one\r\ntwo -->\r\n\r\n\r\nB", "A\n\nB"),
        ("A <!-- hint --> B", "A  B"),
        ("A\n<!-- never closed\nB", "A"),
        ("It drops `<!--` marks. Tests pass.", None),
        ("A lone <!-- in a line hides nothing.\n\nTests pass.", None),
        ("```\n<!-- in code\n```\nTests pass.", None),
        ("- [ ] Added\n  docs\n- [x] Tests pass\n1. [] Linted", "- [x] Tests pass"),
        ("- [ ] Docs\n  - [x] Tests pass", "- [x] Tests pass"),
        ("A\n\nCo-authored-by: B <b@example.invalid>\nChange-Id: I12ab", "A"),
        ("Tested-by: running pytest, and all tests pass", None),
    ],
)
def test_boilerplate_is_left_out_and_all_that_a_reader_sees_asserted_stays(text, left):
    assert own_words(text) == (left or text)


def test_a_partial_clone_that_lacks_the_branchs_files_is_told_so(repo, tmp_path):
    serve = "--upload-pack=git -c uploadpack.allowFilter=true upload-pack"
    git(tmp_path, "clone", "--quiet", "--filter=blob:none", "--no-checkout", serve, repo.as_uri(), "partial")
    with pytest.raises(Refusal, match="partial clone lacks files"):
        submission(Repository.open(tmp_path / "partial"), "origin/theirs", "HEAD~1", "Do it", None)
