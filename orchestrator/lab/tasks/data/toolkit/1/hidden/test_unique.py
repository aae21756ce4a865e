import unittest

import subject


class Test(unittest.TestCase):
    def test_unique(self):
        results = subject.calls("kit.unique:unique", [[["b", "a", "b"]], [[]]])
        self.assertEqual(results, [["b", "a"], []])
