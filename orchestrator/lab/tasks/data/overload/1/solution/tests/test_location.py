import os
import unittest

from ledger.location import ledger_file


class Location(unittest.TestCase):
    def test_the_environment_names_the_file(self):
        os.environ["LEDGER_FILE"] = "other.json"
        self.addCleanup(os.environ.pop, "LEDGER_FILE")
        self.assertEqual(ledger_file().name, "other.json")
