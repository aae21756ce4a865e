import unittest

from kit.initials import initials


class Test(unittest.TestCase):
    def test_initials(self):
        self.assertEqual(initials("red fox"), "RF")
