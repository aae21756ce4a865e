import unittest

from kit.extension import extension


class Test(unittest.TestCase):
    def test_extension(self):
        self.assertEqual(extension("a.tar.gz"), "gz")
