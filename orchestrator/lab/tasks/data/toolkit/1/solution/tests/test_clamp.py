import unittest

from kit.clamp import clamp


class Test(unittest.TestCase):
    def test_clamp(self):
        self.assertEqual(clamp(9, 0, 5), 5)
