from driver import LedgerTest


class Report(LedgerTest):
    def test_each_account_in_that_month(self):
        self.add("2024-01-01 cash 10", "2024-01-31 cash -2.25", "2024-01-15 bank -20")
        self.add("2024-02-01 cash 5", "2023-01-15 shares 7")
        self.assertEqual(self.ledger("report 2024-01"), ["bank\t-20.00", "cash\t7.75", "total\t-12.25"])
        self.assertEqual(self.ledger("report 2024-03"), ["total\t0.00"])
        self.refused("report 2024-13", "report 2024")
