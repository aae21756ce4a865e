import unittest

from kit.clock import clock


class Test(unittest.TestCase):
    def test_clock(self):
        self.assertEqual(clock(125), "2:05")
