import unittest

from cart import Cart


class Totals(unittest.TestCase):
    def test_given_items(self):
        self.assertEqual(Cart(["tea", "jam"]).total(), 750)

    def test_second_customer(self):
        Cart().add("tea")
        cart = Cart()
        cart.add("jam")
        self.assertEqual(cart.total(), 450)
