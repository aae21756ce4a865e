"""CPU time of the installed hook, for each event of a turn: `python benchmarks/hooks.py`."""

import os
import resource
import statistics
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.cli import AUDITOR, CHECK, FILES
from support.hooked import GREEN, Hooked, session
from support.repos import make_repo, write_files
from support.sessions import save

REPEATS, RUNS = 11, 500
QUESTION = "There are two ways to round here, half up and half to even. Which do you want?\n" * 10
CLAIM = "Fixed it. All tests pass."


def seconds(hooked, name, **fields):
    def spent():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    def once():
        before = spent()
        reply = hooked.send(name, **fields)
        assert "checked nothing" not in str(reply), reply
        return spent() - before

    return statistics.median(once() for _ in range(REPEATS))


def main():
    with tempfile.TemporaryDirectory() as folder:
        hooked = Hooked(Path(folder)).install()
        save(hooked.transcript, session(CLAIM, *[GREEN] * RUNS))
        figures = {
            "a prompt": seconds(hooked, "UserPromptSubmit", prompt="Fix it."),
            "a stop with no claim": seconds(hooked, "Stop", last_assistant_message=QUESTION),
            f"a stop with claims, after {RUNS} commands": seconds(
                hooked, "Stop", last_assistant_message=CLAIM
            ),
        }
        write_files(make_repo(hooked.folder, FILES), {"notes.txt": "Not committed."})
        hooked.install("claude-code", "--repo", hooked.folder, "--check", CHECK, "--auditor", AUDITOR)
        figures["a prompt, with the whole boundary"] = seconds(hooked, "UserPromptSubmit", prompt="Fix it.")
    print(f"Median CPU time of {REPEATS}, at a load of {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    for name, figure in figures.items():
        print(f"{figure:6.3f} s  {name}")


if __name__ == "__main__":
    main()
