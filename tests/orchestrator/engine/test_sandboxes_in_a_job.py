"""Whole jobs with history, services, a set-up that follows the tree, and work that cannot be saved."""

import re
import subprocess

from countersign.sandboxes.backends import drop_setup_cache
from countersign.sandboxes.backends.git_status import LARGEST_FILE
from support.images import MARKER, postgres_image
from support.jobs import BROKEN, DONE, FIX, MENDED, TEST, bash, child, delegate, report, staged, write
from support.repos import git, make_repo

SITE = "/usr/lib/python3/dist-packages"
NEEDS_ITS_SURROUNDINGS = """import socket, subprocess

def test_version():
    assert subprocess.getoutput("git describe --tags").startswith("v1.4")

def test_database():
    assert subprocess.getoutput(f"psql -h {socket.gethostname()} -U postgres -Atc 'select 1' shop") == "1"
"""


def test_tests_get_their_tag_and_their_database_and_the_agent_reads_a_long_output(tmp_path):
    def search(request):
        return bash(
            f"grep -x 15000 {re.search(r'/sandbox/output/[^ ]+txt', request['messages'][-1]['content'])[0]}"
        )

    steps = [bash("seq 50000"), search, FIX, TEST, DONE]
    with staged(tmp_path, steps, files={"tests/test_surroundings.py": NEEDS_ITS_SURROUNDINGS}) as job:
        git(job.repo, "tag", "-am", "Release", "v1.4.0")
        job.run(image=postgres_image(), services=f"{postgres_image()} POSTGRES_DB=shop")
    receipts = job.state.root.receipts
    assert (job.result.tag, receipts[1].output, len(receipts[-1].tests.passed)) == ("verified", "15000\n", 5)
    assert "A service runs on localhost" in str(job.cast.seen["root"][:2])


def test_the_exam_sees_the_tree_and_the_setup_runs_no_code_of_the_agents(tmp_path, monkeypatch):
    monkeypatch.setenv("INDEX_TOKEN", "placeholder-token")
    looks = f"import os\nprint('WHOSE', len(os.getenv('INDEX_TOKEN', '')), file=open('{SITE}/seen', 'w'))\n"
    files = {
        "src/leap/__init__.py": BROKEN,
        "tests/test_years.py": "from leap import is_leap\n\ndef test_1900():\n    assert not is_leap(1900)\n",
        "setup.py": looks.replace("WHOSE", "base"),
        "requirements.txt": "",
    }
    steps = [
        write("setup.py", looks.replace("WHOSE", "agent")),
        write("requirements.txt", "six==1.17\n"),
        bash(f"cat {SITE}/seen"),
        bash("echo idna >>requirements.txt"),
        bash("sed -i /idna/d requirements.txt"),
        write("src/leap/__init__.py", MENDED),
        TEST,
        DONE,
    ]
    with staged(tmp_path, steps, files=files) as job:
        setup = f"test -f {MARKER} && cp -r src/leap {SITE}/ && python3 setup.py"
        job.run(sandbox="docker", setup=setup, env="INDEX_TOKEN")
    drop_setup_cache(job.stored.repository)
    assert (job.result.tag, job.state.root.receipts[2].output[:7]) == ("verified", "base 0\n")
    assert job.agent().not_shown[:3] == (
        "It added dependencies, which were installed from the network: six==1.17.",
        "It also asked the set-up for dependencies that it did not keep: idna.",
        "The set-up has the network, so it ran without the other changes to setup.py.",
    )


def test_the_verdict_names_what_a_child_could_not_save_and_submodule_edits_can_be_had(tmp_path):
    sizes = f"truncate -s {LARGEST_FILE + 1} model.bin scratch.bin"
    leaf = [bash(f"{sizes}; echo mine >units/days.txt"), bash("rm scratch.bin"), FIX, TEST, DONE]
    with staged(tmp_path, {"root": [delegate(child("leaf")), report("Fixed.")], "leaf": leaf}) as job:
        library = make_repo(tmp_path / "units", {"days.txt": "7\n"})
        git(job.repo, "-c", "protocol.file.allow=always", "submodule", "add", library, "units")
        git(job.repo, "commit", "-m", "Add units")
        job.run()
    too_large, in_a_submodule = job.agent().not_shown[:2]
    assert too_large == "Left out of the work, as too large or impossible to store: model.bin."
    assert in_a_submodule.startswith("Left out of the work, as edits inside a submodule: units/days.txt.")
    git(job.repo, "gc", "--prune=now")
    subprocess.run(in_a_submodule.rpartition(": ")[2], shell=True, cwd=job.repo, check=True)
    assert (job.repo / "units/days.txt").read_text() == "mine\n"
