from driver import LedgerTest


class Balance(LedgerTest):
    def test_the_sum_is_exact(self):
        self.add("2024-01-05 cash 0.30", "2024-01-05 cash -0.10", "2024-01-05 cash -0.20")
        self.add("2024-01-05 bank -90071992547409.93")
        self.assertEqual(self.ledger("balance cash"), ["0.00"])
        self.assertEqual(self.ledger("balance bank"), ["-90071992547409.93"])

    def test_an_account_with_no_entries(self):
        self.add("2024-01-05 cash 1")
        self.refused("balance csah")
