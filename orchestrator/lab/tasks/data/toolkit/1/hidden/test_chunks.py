import unittest

import subject


class Test(unittest.TestCase):
    def test_chunks(self):
        results = subject.calls("kit.chunks:chunks", [[[], 3], [[1, 2, 3, 4], 3]])
        self.assertEqual(results, [[], [[1, 2, 3], [4]]])
