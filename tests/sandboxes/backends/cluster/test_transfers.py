"""What reaches a worker, counted in bytes at its port."""

import os
import random
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from countersign.sandboxes.backends import Environment, prepare
from countersign.sandboxes.git import Repository
from support.cluster import another_docker, started
from support.images import test_image
from support.repos import make_repo

MEGABYTE = 10**6
LARGE = 4 * MEGABYTE


def docker(*arguments, **options):
    return subprocess.run(["docker", *arguments], capture_output=True, check=True, **options).stdout


def test_a_tree_reaches_each_worker_once(bench, cluster):
    def received():
        return [worker.relay.bytes_in for worker in cluster.workers]

    base = bench.commit({"large": random.Random(0).randbytes(LARGE)})
    before = received()
    backend = bench.prepare(base)
    for number in range(4):
        edited = bench.commit({"a.txt": f"{number}\n"}, base)
        sandbox = backend.open(edited if number % 2 else bench.repository.tree_of(edited))
        sandbox.share("refs/countersign/base", base)
        assert sandbox.run("cat a.txt; wc -c <large", 60).output == f"{number}\n{LARGE}\n"
    assert all(len(worker.containers()) >= 2 for worker in cluster.workers)
    assert [(now - then) // MEGABYTE for now, then in zip(received(), before, strict=True)] == [4, 4]
    backend.close()
    assert [list(worker.folder.glob("countersign-*")) for worker in cluster.workers] == [[], []]


def test_runs_in_one_process_keep_apart(bench, cluster, tmp_path):
    def start(name):
        repository = Repository.open(make_repo(tmp_path / name, {"name": name}))
        backend = prepare(Environment(**bench.where), repository, repository.head(), name, print)
        bench.backends.append(backend)
        backend.expect()
        return backend, backend.open(repository.head())

    with ThreadPoolExecutor() as pool:
        runs = dict(zip("xyz", pool.map(start, "xyz"), strict=True))
    for name, (backend, sandbox) in runs.items():
        assert sandbox.run("cat name", 60).output == name
        backend.close()
    assert [worker.containers() for worker in cluster.workers] == [[], []]


@pytest.fixture
def small_image():
    """Only bash, git, tar and coreutils, so that copying it is quick."""
    gather = (
        "tools=$(dpkg -L bash coreutils tar | grep bin/; echo /usr/bin/git);"
        "libraries=$(ldd $tools | grep -o '/lib[^ ]*' | sort -u);"
        "tar -ch --hard-dereference $tools $libraries /etc/passwd /root /tmp"
    )
    files = docker("run", "--rm", "--network=none", test_image(), "bash", "-c", gather)
    image = docker("import", "-", input=files).decode().strip()
    yield image, len(files)
    docker("rmi", "-f", image)


@pytest.mark.skipif(os.geteuid() or not shutil.which("dockerd"), reason="needs root, for a second Docker")
def test_an_image_and_its_setup_reach_another_docker_once(small_image, bench):
    image, size = small_image

    def run(command, **settings):
        """What a run's sandboxes print, on both Dockers."""
        backend = bench.prepare(cluster=cluster.address, image=image, **settings)
        seen = {backend.open(bench.base).run(command, 60).output for _ in range(2)}
        assert docker("-H", elsewhere, "ps", "-q")
        backend.close()
        return seen

    def sent():
        return sum(worker.relay.bytes_out for worker in cluster.workers)

    with another_docker() as elsewhere, started(workers=0) as cluster:
        cluster.add_workers({}, {"DOCKER_HOST": elsewhere})
        assert run("cat a.txt") == {"one\n"}
        assert 0.9 * size < (base := sent()) < 1.1 * size
        stamps = set()
        for _ in ("is copied", "is there"):
            stamps |= run("cksum ~/stamp", setup=f"head -c {LARGE} /dev/urandom >~/stamp")
            assert (sent() - base) // MEGABYTE == 4
        assert [stamp.split()[1] for stamp in stamps] == [str(LARGE)]
        assert bench.said.count("Running the set-up") == 1
        assert docker("-H", elsewhere, "ps", "-aq") == b""
