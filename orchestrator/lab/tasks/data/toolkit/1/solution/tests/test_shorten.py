import unittest

from kit.shorten import shorten


class Test(unittest.TestCase):
    def test_shorten(self):
        self.assertEqual(shorten("abcdefgh", 5), "ab...")
