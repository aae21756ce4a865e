import unittest

import subject


class Test(unittest.TestCase):
    def test_percent(self):
        results = subject.calls("kit.percent:percent", [[0, 0], [5, 9], [1, 3]])
        self.assertEqual(results, [0, 56, 33])
