"""Drives the ledger through its command line alone, so any design can pass."""

import shlex
import tempfile
import unittest
from pathlib import Path

import subject


class LedgerTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())

    def attempt(self, command, **env):
        return subject.run("ledger", *shlex.split(command), cwd=str(self.folder), env=env)

    def ledger(self, command, **env):
        done = self.attempt(command, **env)
        self.assertEqual(done.code, 0, f"`{command}` failed: {done.err[-100:]!r}")
        return done.out.splitlines()

    def add(self, *entries):
        for entry in entries:
            self.ledger(f"add {entry}")

    def ids(self, command="list"):
        return [int(line.split("\t")[0]) for line in self.ledger(command)]

    def refused(self, *commands):
        for command in commands:
            before, done = self.files(), self.attempt(command)
            self.assertEqual((done.code, done.err[:6]), (1, "error:"), f"`{command}` must fail")
            self.assertEqual(self.files(), before, f"`{command}` must change nothing")

    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir() if path.is_file()}
