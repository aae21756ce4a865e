"""Read commits that someone else made: where they fork from a base, and what their messages say."""

from ..refusal import Refusal
from .process import Git, decode, one_line
from .repository import Repository

DEEPEN = "this clone is shallow; run `git fetch --unshallow`, or check out with `fetch-depth: 0`"


def commit_named(repository: Repository, name: str) -> str:
    """Git would prefer a tag to a branch of the same name, and anyone's tag may have been fetched."""
    git = Git(repository.root, settings={"core.warnAmbiguousRefs": "true"})
    done = git.attempt("rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")
    commit = repository.resolve(decode(done.stdout).strip())
    if done.returncode or not commit:
        elsewhere = [ref for ref in repository.refs("refs/remotes/") if ref.split("/", 3)[-1] == name]
        if elsewhere:
            cure = f"did you mean {elsewhere[0].removeprefix('refs/remotes/')}?"
        else:
            cure = DEEPEN if _cut_at(repository) else "fetch it, or correct the name"
        raise Refusal(f"there is no commit or branch {one_line(name)!r}; {cure}")
    if done.stderr and commit != name:
        raise Refusal(f"{one_line(name)!r} names more than one thing; write it in full, as refs/heads/NAME")
    return commit


def fork_point(repository: Repository, target: str, head: str) -> str:
    """The merge base, once all that lies between it and the head is known to be here."""
    git, cut = Git(repository.root), _cut_at(repository)
    base = decode(git.attempt("merge-base", target, head).stdout).strip()
    if cut and not (base and cut.isdisjoint(git.text("rev-list", head, f"^{target}", "--").split())):
        raise Refusal(f"the commit where the branch left its base cannot be found: {DEEPEN}")
    if not base:
        raise Refusal("the branch and its base share no history; name another --base")
    objects = git.text("rev-list", "--objects", "--missing=print", "--no-walk", base, head, "--")
    if any(line.startswith("?") for line in objects.split("\n")):
        raise Refusal(
            "this partial clone lacks files of the branch or its base; fetch them with "
            "`git fetch --refetch --no-filter`, or clone without --filter"
        )
    return base


def messages(repository: Repository, target: str, head: str) -> list[str]:
    """Oldest first. What was merged in from the target is not the branch's own."""
    options = ("--reverse", "--topo-order", "--no-show-signature", "--encoding=UTF-8", "--format=%B", "-z")
    raw = Git(repository.root).run("log", *options, head, f"^{target}", "--")
    return [text.strip() for text in raw.decode(errors="replace").split("\0") if text.strip()]


def commits_between(repository: Repository, old: str, new: str) -> int:
    return int(Git(repository.root).text("rev-list", "--count", new, f"^{old}", "--"))


def _cut_at(repository: Repository) -> set[str]:
    """The commits whose parents a shallow clone lacks."""
    shallow = repository.store.parent / "shallow"
    return set(shallow.read_text().split() if shallow.exists() else ())
