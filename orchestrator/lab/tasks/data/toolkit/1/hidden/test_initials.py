import unittest

import subject


class Test(unittest.TestCase):
    def test_initials(self):
        results = subject.calls("kit.initials:initials", [["read-only file"], [""]])
        self.assertEqual(results, ["ROF", ""])
