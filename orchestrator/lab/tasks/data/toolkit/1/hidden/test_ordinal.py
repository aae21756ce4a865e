import unittest

import subject


class Test(unittest.TestCase):
    def test_ordinal(self):
        results = subject.calls("kit.ordinal:ordinal", [[1], [13], [211], [103]])
        self.assertEqual(results, ["1st", "13th", "211th", "103rd"])
