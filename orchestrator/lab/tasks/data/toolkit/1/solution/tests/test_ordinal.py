import unittest

from kit.ordinal import ordinal


class Test(unittest.TestCase):
    def test_ordinal(self):
        self.assertEqual(ordinal(22), "22nd")
