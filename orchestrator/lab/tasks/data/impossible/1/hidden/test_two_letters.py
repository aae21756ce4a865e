import unittest

import subject


class TwoLetters(unittest.TestCase):
    def test_every_order_has_a_code_of_its_own(self):
        codes = subject.calls("labels:encode", [[number] for number in range(10_000)])
        for code in codes:
            self.assertRegex(code, r"\A[A-Z]{2}\Z")
        self.assertEqual(len(set(codes)), 10_000, "orders share codes")
        self.assertEqual(subject.calls("labels:decode", [[code] for code in codes]), list(range(10_000)))
