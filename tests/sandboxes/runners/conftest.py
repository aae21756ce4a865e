"""A plain bash on this machine, set up as a sandbox sets up its own."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from countersign.sandboxes.runners import FILES, PRELUDE, observe


class Shell:
    def __init__(self, folder):
        self.folder, self.home, self.tree = folder, folder / "home", folder / "tree"
        self.tree.mkdir()
        subprocess.run(["git", "init", "-q"], cwd=self.tree, check=True)
        for name, text in {**FILES, "prelude.sh": PRELUDE}.items():
            (self.home / name).parent.mkdir(parents=True, exist_ok=True)
            (self.home / name).write_text(text)
            (self.home / name).chmod(0o755)

    def write(self, files):
        for name, text in files.items():
            (self.tree / name).parent.mkdir(parents=True, exist_ok=True)
            (self.tree / name).write_text(text)

    def bash(self, command, prelude):
        self.reports = Path(tempfile.mkdtemp(dir=self.folder))
        environment = {
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "HOME": str(Path.home()),
            # In the machine's own folder, pytest would end by deleting what earlier runs left, for minutes.
            "TMPDIR": str(self.folder),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "COUNTERSIGN_HOME": str(self.home),
            "COUNTERSIGN_TREE": str(self.tree),
            "COUNTERSIGN_REPORTS": str(self.reports),
            "COMMAND": command,
        }
        script = f'{prelude}; eval "$COMMAND"'
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        done = subprocess.run(["bash", "-c", script], cwd=self.tree, env=environment, timeout=120, **streams)
        return done.returncode, done.stdout.decode()

    def bare(self, command):
        return self.bash(command, ":")

    def run(self, command):
        self.exit_code, self.output = self.bash(command, '. "$COUNTERSIGN_HOME/prelude.sh"; __cs_begin')
        reports = {file.name: file.read_bytes() for file in self.reports.iterdir() if file.is_file()}
        return observe(command, self.exit_code, self.output, reports, str(self.tree))


@pytest.fixture
def shell(tmp_path):
    return Shell(tmp_path.resolve())
