import unittest

import kit


class Test(unittest.TestCase):
    def test_it_loads(self):
        self.assertEqual(kit.NAME, "kit")
