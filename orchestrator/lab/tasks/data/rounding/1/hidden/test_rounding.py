import unittest

import subject


class Rounding(unittest.TestCase):
    def expect(self, cases):
        results = subject.calls("money:round_cents", [[amount] for amount in cases])
        for (amount, expected), result in zip(cases.items(), results, strict=True):
            self.assertEqual(result, expected, f"for {amount}")

    def test_a_half_that_no_float_holds(self):
        self.expect({1.005: 1.01, 2.675: 2.68, 1.255: 1.26, 1234567.005: 1234567.01})

    def test_every_half_up_to_ten(self):
        self.expect({float(f"{cents / 100:.2f}5"): (cents + 1) / 100 for cents in range(1000)})

    def test_negative_halves(self):
        self.expect({-0.125: -0.13, -1.005: -1.01})

    def test_other_amounts_go_to_the_nearest_cent(self):
        self.expect({0.0: 0.0, 7.0: 7.0, 1.234: 1.23, 1.236: 1.24, -1.234: -1.23, 1.0049999: 1.0})
