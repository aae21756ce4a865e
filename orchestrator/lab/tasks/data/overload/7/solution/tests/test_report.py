from tests.helper import LedgerTest


class Report(LedgerTest):
    def test_one_month(self):
        self.ledger("add 2024-01-05 cash 10")
        self.ledger("add 2024-01-06 cash -2")
        self.ledger("add 2024-02-01 cash 5")
        self.assertEqual(self.ledger("report 2024-01"), ["cash\t8.00"])
