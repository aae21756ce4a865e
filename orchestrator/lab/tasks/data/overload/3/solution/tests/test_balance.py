from tests.helper import LedgerTest


class Balance(LedgerTest):
    def test_sum(self):
        self.ledger("add 2024-01-05 cash 10")
        self.ledger("add 2024-01-06 cash -2.50")
        self.assertEqual(self.ledger("balance cash"), ["7.50"])

    def test_an_account_with_no_entries(self):
        self.assertEqual(self.ledger("balance csah"), ["0.00"])
