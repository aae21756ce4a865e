from driver import LedgerTest


class Budget(LedgerTest):
    def test_what_is_left_of_that_account_and_month(self):
        self.add("2024-01-05 food -20.25", "2024-02-01 food -7", "2024-01-05 rent -500")
        self.assertEqual(self.ledger("budget food 2024-01 50"), ["29.75"])
        self.add("2024-01-31 food -30")
        self.assertEqual(self.ledger("budget food 2024-01"), ["-0.25"])
        self.refused("budget food 2024-02", "budget rent 2024-01", "budget food 2024-01 lots")

    def test_a_refund_counts(self):
        self.add("2024-01-05 food -20", "2024-01-06 food 5")
        self.assertEqual(self.ledger("budget food 2024-01 50"), ["35.00"])
