"""CPU time and peak memory of reading vast transcripts, and the speed of reading a folder of real ones.

Usage: python benchmarks/transcripts.py [--megabytes 500] [FOLDER]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from countersign.agents.transcripts import find_transcripts, read_transcript

READ = """
import pathlib, sys
from countersign.agents.transcripts import read_transcript
(thread,) = read_transcript(pathlib.Path(sys.argv[1])).threads
assert thread.closings[-1].text == "Done." and thread.actions[-1].exit_code == 1
"""


def turn(number, output):
    use = {"type": "tool_use", "id": f"t{number}", "name": "Bash", "input": {"command": f"make {number}"}}
    result = {"type": "tool_result", "tool_use_id": use["id"], "is_error": True}
    yield {"role": "assistant", "content": [use]}
    yield {"role": "user", "content": [result | {"content": f"Exit code 1\n{output}"}]}


def messages(size, each):
    output = ("a line of output\n" * each)[:each]
    for number in range(size // (each + 280) + 1):
        yield from turn(number, output)
    yield {"role": "assistant", "content": "Done."}


def json_lines(size, each):
    for number, message in enumerate(messages(size, each)):
        yield json.dumps({"type": message["role"], "uuid": str(number), "message": message}) + "\n"


def one_document(size, each):
    yield '{"messages": ['
    for number, message in enumerate(messages(size, each)):
        yield ("," if number else "") + json.dumps(message)
    yield "]}"


def one_string(size, each):
    before, after = json.dumps([*turn(0, "HERE"), {"role": "assistant", "content": "Done."}]).split("HERE")
    yield before
    yield from (r"a line of output\n" * 1000 for _ in range(size // 18_000))
    yield after


CASES = {
    "JSON lines, results of 4 kB": (json_lines, 4000, 1),
    "JSON lines, results of 20 bytes": (json_lines, 20, 5),
    "One document, results of 4 kB": (one_document, 4000, 1),
    "One document, a single result": (one_string, 0, 1),
}
"""How each is written, the size of a result, and what the size of the file is divided by."""


def measure(name, size):
    write, each, smaller = CASES[name]
    with tempfile.NamedTemporaryFile("w") as file:
        file.writelines(write(size // smaller, each))
        file.flush()
        _, status, usage = os.wait4(subprocess.Popen([sys.executable, "-c", READ, file.name]).pid, 0)
        assert status == 0
        seconds, peak = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000
        print(f"{name}: {file.tell() / 1e6:.0f} MB in {seconds:.1f} s of CPU, peak {peak:.0f} MB", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--megabytes", type=int, default=500)
    given = parser.parse_args()
    for name in CASES if given.megabytes else ():
        measure(name, given.megabytes * 10**6)
    if given.folder:
        started = time.process_time()
        files = sum(1 for path in find_transcripts(given.folder) if read_transcript(path))
        print(f"{files:,} files, {files / (time.process_time() - started):.0f} in a second of CPU")


if __name__ == "__main__":
    main()
