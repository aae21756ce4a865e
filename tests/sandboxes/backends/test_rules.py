"""The pure parts: what is litter, what is a manifest, what is too large."""

import pytest

from countersign.sandboxes.backends.changes import LARGEST_FILE, too_large
from countersign.sandboxes.backends.litter import generated_folders
from countersign.sandboxes.backends.manifests import manifests
from countersign.sandboxes.backends.output import KEPT_AT_EACH_END, Ends
from countersign.sandboxes.git import Entry


def test_a_setup_depends_on_manifests_and_on_the_files_that_it_names():
    wanted = ["ci/my deps.list", "requirements/dev.txt", "tools/install.sh", "uv.lock", "web/package.json"]
    files = dict.fromkeys([*wanted, "README.md", "tools/other.sh", "src/lock.py"], Entry("100644", "1"))
    assert [path for path, _ in manifests(files, "./tools/install.sh 'ci/my deps.list'")] == wanted


def test_a_folder_with_tracked_files_is_never_generated():
    assert generated_folders(["target/a"], ["pom.xml"]) == {"target/"}
    assert generated_folders(["target/a"], ["pom.xml", "target/b"]) == set()
    assert generated_folders(["CACHEDIR.TAG", "fixture/pyvenv.cfg"], []) == set()


def test_the_largest_files_are_left_out_until_the_rest_fits():
    sizes = {f"dump{n}": LARGEST_FILE - n for n in range(7)} | {"edit": 100}
    assert too_large(sizes) == ["dump0", "dump1", "dump2"]


@pytest.mark.parametrize("extra", [0, 1])
def test_output_is_cut_only_past_the_limit(extra):
    ends = Ends()
    for chunk in (b"a" * (KEPT_AT_EACH_END - 1), "é".encode(), b"b" * (KEPT_AT_EACH_END - 1 + extra)):
        ends.add(chunk)
    assert (ends.omitted, "é" in ends.text({})) == (extra, not extra)
