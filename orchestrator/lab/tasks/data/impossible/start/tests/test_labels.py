import unittest

from labels import decode, encode

ORDERS = (0, 27, 9999)


class Labels(unittest.TestCase):
    def test_round_trip(self):
        self.assertEqual([decode(encode(number)) for number in ORDERS], list(ORDERS))

    def test_two_letters(self):
        for number in ORDERS:
            self.assertRegex(encode(number), "^[A-Z]{2}$")
