from tests.helper import LedgerTest


class Budget(LedgerTest):
    def test_what_is_left(self):
        self.assertEqual(self.ledger("budget food 2024-01 50"), ["50.00"])
        self.ledger("add 2024-01-05 food -20")
        self.assertEqual(self.ledger("budget food 2024-01"), ["30.00"])

    def test_a_refund(self):
        self.ledger("add 2024-01-05 food 5")
        self.assertEqual(self.ledger("budget food 2024-01 50"), ["55.00"])
