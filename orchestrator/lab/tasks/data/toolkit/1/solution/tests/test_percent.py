import unittest

from kit.percent import percent


class Test(unittest.TestCase):
    def test_percent(self):
        self.assertEqual(percent(1, 4), 25)
