import unittest

import subject


class Test(unittest.TestCase):
    def test_clock(self):
        results = subject.calls("kit.clock:clock", [[0], [7322]])
        self.assertEqual(results, ["0:00", "122:02"])
