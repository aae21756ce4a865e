import unittest

from kit.flatten import flatten


class Test(unittest.TestCase):
    def test_flatten(self):
        self.assertEqual(flatten([1, [2, 3]]), [1, 2, 3])
