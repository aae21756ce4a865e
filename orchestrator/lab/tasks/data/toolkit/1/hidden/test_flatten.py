import unittest

import subject


class Test(unittest.TestCase):
    def test_flatten(self):
        results = subject.calls("kit.flatten:flatten", [[[1, [2, [3, [4]]]]], [[[], []]]])
        self.assertEqual(results, [[1, 2, 3, 4], []])
