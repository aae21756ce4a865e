import unittest

import subject


def two_customers_at_once():
    from cart import Cart

    first = Cart()
    first.add("tea")
    second = Cart()
    second.add("jam")
    first.add("tea")
    return [first.total(), second.total(), Cart().total(), Cart(["tea", "jam"]).total()]


class SeparateCarts(unittest.TestCase):
    def test_no_cart_affects_another(self):
        self.assertEqual(subject.result_of(two_customers_at_once), [600, 450, 0, 750])
