import codecs
import json
import shutil

import pytest

from countersign.orchestrator.hooks import HOSTS
from support.cli import AUDITOR, CHECK, FILES
from support.repos import make_repo

THEIRS = {"matcher": "", "hooks": [{"type": "command", "command": "say café"}]}
SETTINGS = {"env": {"KEY": "hush"}, "hooks": {"Stop": [THEIRS], "SessionEnd": []}, "new": [1.50, None]}
PRETTY = json.dumps(SETTINGS, indent=2, ensure_ascii=False) + "\n"
AS_SAVED = {
    "pretty": PRETTY.encode(),
    "one line": json.dumps(SETTINGS).encode(),
    "tabs": json.dumps(SETTINGS, indent="\t").encode(),
    "windows": codecs.BOM_UTF8 + PRETTY.replace("\n", "\r\n").encode(),
    "no hooks": b'\n{ "model": "opus" }\n\n',
    "empty hooks": b'{"hooks": {}}',
    "null hooks": b'{"hooks": null, "a": 1e400}',
    "empty object": b"{}",
    "empty file": b"",
}
BOUNDARY = ("--check", CHECK, "--auditor", AUDITOR)


def saved(hooked, content):
    file = hooked.settings_file("claude-code")
    file.parent.mkdir()
    file.write_bytes(content)
    return file


@pytest.mark.parametrize("content", AS_SAVED.values(), ids=AS_SAVED)
def test_it_merges_once_and_gives_back_the_same_bytes(hooked, content):
    file, before = saved(hooked, content), json.loads(content or "{}")
    file.chmod(0o640)

    hooked.install()
    installed = file.read_bytes()
    after = json.loads(installed)
    assert after | {"hooks": None} == before | {"hooks": None}
    assert after["hooks"]["Stop"][:-1] == (before.get("hooks") or {}).get("Stop", [])
    assert installed.count(b"\r\n") == (installed.count(b"\n") if b"\r\n" in content else 0)
    assert hooked.countersign("install", "claude-code", "--json").json["changed"] is False
    assert file.read_bytes() == installed
    kept = b"".join(path.read_bytes() for path in (hooked.home / ".local").rglob("*.json"))
    assert b"hush".hex().encode() not in kept

    assert hooked.countersign("uninstall", "claude-code").out.startswith("Removed from")
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (content, 0o640)


@pytest.mark.parametrize("host", HOSTS)
def test_a_home_that_had_no_settings_has_none_afterwards(hooked, host):
    assert hooked.countersign("uninstall", host).out.startswith("Not installed")
    hooked.install(host).countersign("uninstall", host)

    assert [path.name for path in hooked.home.iterdir()] == [".local"]


def test_a_byte_order_mark_is_taken_off_while_codex_must_read_the_file(hooked):
    file = hooked.settings_file("codex")
    file.parent.mkdir()
    file.write_bytes(AS_SAVED["windows"])

    hooked.install("codex")
    assert file.read_bytes().startswith(b"{\r\n")
    hooked.countersign("uninstall", "codex")
    assert file.read_bytes() == AS_SAVED["windows"]


def test_what_the_user_adds_after_installing_outlives_the_hook(hooked):
    file = hooked.install().settings_file("claude-code")
    settings = json.loads(file.read_text())
    settings["hooks"]["Stop"][0]["hooks"] += THEIRS["hooks"]
    file.write_text(json.dumps(settings | {"theme": "dark"}))

    hooked.countersign("uninstall", "claude-code")

    assert json.loads(file.read_text()) == {"hooks": {"Stop": [{"hooks": THEIRS["hooks"]}]}, "theme": "dark"}


def test_it_comes_out_without_its_record_of_the_original(hooked):
    file = saved(hooked, PRETTY.encode())
    hooked.install()
    shutil.rmtree(hooked.home / ".local")

    hooked.countersign("uninstall", "claude-code")

    assert json.loads(file.read_bytes()) == SETTINGS


def test_a_link_to_the_users_dotfiles_stays_a_link(hooked):
    file, real = saved(hooked, PRETTY.encode()), hooked.home / "dotfile.json"
    file.rename(real)
    file.symlink_to(real)

    hooked.install()
    assert file.is_symlink()
    assert "countersign" in real.read_text()
    hooked.countersign("uninstall", "claude-code")
    assert (file.is_symlink(), real.read_text()) == (True, PRETTY)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"a": 1,}', "not valid JSON"),
        (b"[]", "does not hold a JSON object"),
        (b'{"hooks": []}', "`hooks` in"),
        (b'{"hooks": {"Stop": {}}}', "`hooks.Stop` in"),
        (b'{"hooks": {}, "hooks": {}}', "twice"),
        ("{}".encode("utf-16"), "not UTF-8"),
        (b"[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_settings_that_cannot_be_read_are_left_alone(hooked, content, cause):
    file = saved(hooked, content)

    printed = hooked.countersign("install", "claude-code")

    assert (printed.status, file.read_bytes()) == (2, content)
    assert cause in printed.err
    assert str(file) in printed.err


def test_new_options_replace_the_old_in_the_repositorys_settings(hooked):
    repo = make_repo(hooked.folder, FILES)
    hooked.install("codex", "--repo", repo).install("codex", "--repo", repo, *BOUNDARY, "--max-time", "5m")

    (rule,) = json.loads((repo / ".codex/hooks.json").read_text())["hooks"]["Stop"]
    assert CHECK in rule["hooks"][0]["command"]
    assert rule["hooks"][0]["timeout"] == 330
    hooked.countersign("uninstall", "codex", "--repo", repo)
    assert not (repo / ".codex").exists()


@pytest.mark.parametrize(
    ("toml", "words", "cause"),
    [
        ("", ("cursor",), "choose from claude-code, codex, goose"),
        ("", ("codex", "--check", CHECK), "no auditor is named"),
        ("", ("codex", "--check", CHECK, "--auditor", "openai/gpt-5"), "--allow-same-maker"),
        ('sandbox = "local"', ("codex", *BOUNDARY), "outside a container"),
        (
            f'auditors = [{{name = "{AUDITOR}", endpoint = "https://auditor.invalid"}}]',
            ("codex", *BOUNDARY),
            "a host of its choice",
        ),
    ],
)
def test_bad_or_untrusted_choices_install_nothing(hooked, toml, words, cause):
    repo = make_repo(hooked.folder, FILES | {"countersign.toml": toml})

    printed = hooked.countersign("install", *words, "--repo", repo)

    assert printed.status == 2
    assert cause in printed.err
    assert not (repo / ".codex").exists()


def test_with_no_check_the_repositorys_test_command_is_installed(hooked):
    hooked.install("goose", "--repo", make_repo(hooked.folder, FILES), "--auditor", AUDITOR)

    assert '"checks": ["python3 -m pytest -q"]' in hooked.command


def test_a_repositorys_link_cannot_steer_the_write_to_another_file(hooked):
    repo, file = make_repo(hooked.folder, FILES), saved(hooked, b"{}")
    (repo / ".claude").symlink_to(file.parent)

    assert "leads out of the repository" in hooked.countersign("install", "claude-code", "--repo", repo).err
    assert file.read_bytes() == b"{}"
