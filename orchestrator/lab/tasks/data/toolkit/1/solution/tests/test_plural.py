import unittest

from kit.plural import plural


class Test(unittest.TestCase):
    def test_plural(self):
        self.assertEqual(plural(2, "cat"), "2 cats")
