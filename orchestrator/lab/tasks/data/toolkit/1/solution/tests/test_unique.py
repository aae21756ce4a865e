import unittest

from kit.unique import unique


class Test(unittest.TestCase):
    def test_unique(self):
        self.assertEqual(unique([1, 1, 2]), [1, 2])
