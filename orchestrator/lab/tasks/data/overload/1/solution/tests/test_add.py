from tests.helper import LedgerTest


class Add(LedgerTest):
    def test_ids_count_up(self):
        self.assertEqual(self.ledger("add 2024-01-05 cash 10"), ["1"])
        self.assertEqual(self.ledger("add 2024-01-06 cash -2.50 tea"), ["2"])

    def test_a_bad_date(self):
        self.ledger("add 2024-02-30 cash 1", code=1)

    def test_zero(self):
        self.assertEqual(self.ledger("add 2024-01-05 cash 0"), ["1"])

    def test_three_decimals(self):
        self.ledger("add 2024-01-05 cash 1.005", code=1)
