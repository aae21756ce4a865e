from driver import LedgerTest


class Transfer(LedgerTest):
    def setUp(self):
        super().setUp()
        self.add("2024-01-05 bank 10")

    def test_two_entries(self):
        self.assertEqual(self.ledger("transfer 2024-01-06 bank cash 10"), ["2\t3"])
        expected = ["2\t2024-01-06\tbank\t-10.00\ttransfer", "3\t2024-01-06\tcash\t10.00\ttransfer"]
        self.assertEqual(self.ledger("list")[1:], expected)

    def test_bad_transfers(self):
        self.refused("transfer 2024-01-06 bank bank 1", "transfer 2024-01-06 bank cash -1")
        self.refused("transfer 2024-01-06 bank cash 0", "transfer 2024-13-06 bank cash 1")

    def test_an_overdraft_is_allowed(self):
        self.assertEqual(self.ledger("transfer 2024-01-06 bank cash 10.01"), ["2\t3"])
