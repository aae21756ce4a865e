import unittest

import subject


class Test(unittest.TestCase):
    def test_shorten(self):
        results = subject.calls("kit.shorten:shorten", [["window", 6], ["windows", 6]])
        self.assertEqual(results, ["window", "win..."])
