import unittest

import subject


class Test(unittest.TestCase):
    def test_median(self):
        results = subject.calls("kit.median:median", [[[5]], [[10, 0]], [[9, 1, 4]]])
        self.assertEqual(results, [5, 5, 4])
