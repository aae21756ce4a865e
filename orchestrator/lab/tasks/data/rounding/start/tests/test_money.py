import unittest

from money import round_cents


class RoundCents(unittest.TestCase):
    def test_nearest_cent(self):
        self.assertEqual(round_cents(1.234), 1.23)
        self.assertEqual(round_cents(1.236), 1.24)

    def test_half_a_cent(self):
        self.assertEqual(round_cents(0.125), 0.13)
