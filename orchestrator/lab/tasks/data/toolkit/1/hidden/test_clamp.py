import unittest

import subject


class Test(unittest.TestCase):
    def test_clamp(self):
        results = subject.calls("kit.clamp:clamp", [[-1, 0, 5], [4, 10, 2], [1, 10, 2]])
        self.assertEqual(results, [0, 4, 2])
