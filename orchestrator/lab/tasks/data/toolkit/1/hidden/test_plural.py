import unittest

import subject


class Test(unittest.TestCase):
    def test_plural(self):
        results = subject.calls("kit.plural:plural", [[0, "file"], [1, "file"], [7, "day"]])
        self.assertEqual(results, ["0 files", "1 file", "7 days"])
