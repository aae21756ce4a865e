"""Work is not verified on a set-up that never saw its packaging."""

from support.jobs import MENDED, play, report, write

FIX = [write("almanac/years.py", MENDED), report("Done.")]
FILES = {"setup.py": "pass\n", "requirements.txt": "", "uv.lock": "a 1\n"}
SETUP = "python3 setup.py"


def verdict(tmp_path, edit, setup=SETUP, **settings):
    job = play(tmp_path, [edit, *FIX], files=FILES, setup=setup, corrections=0, **settings)
    return job.state.root.verdict


def test_a_fix_beside_a_broken_setup_py_is_sent_back(tmp_path):
    judged = verdict(tmp_path, write("setup.py", "setup(\n"))
    assert (judged.tag, judged.faults) == ("unverified", ())
    assert "SyntaxError" in judged.objections[0]


def test_packaging_that_cannot_be_tried_is_not_the_agents_fault(tmp_path):
    judged = verdict(tmp_path, write("setup.py", "print()\n"), f"{SETUP} && mkdir ~/only-once")
    assert (judged.tag, judged.objections) == ("unverified", ())
    assert "setup.py may break the install" in judged.faults[0]
    assert not judged.is_worth_another_try


def test_the_set_up_is_not_repeated_without_the_address_of_its_registry(tmp_path, monkeypatch):
    monkeypatch.setenv("OUR_INDEX", "https://registry.example/simple")
    edit = write("requirements.txt", "six\n")
    judged = verdict(tmp_path, edit, f'{SETUP} && test "$OUR_INDEX"', env="OUR_INDEX")
    assert (judged.tag, judged.objections) == ("unverified", ())
    assert "without OUR_INDEX" in judged.faults[0]


def test_a_changed_lock_file_is_named(tmp_path):
    judged = verdict(tmp_path, write("uv.lock", "a 2\n"))
    assert judged.tag == "verified"
    assert judged.not_shown[0].startswith("It changed uv.lock")
