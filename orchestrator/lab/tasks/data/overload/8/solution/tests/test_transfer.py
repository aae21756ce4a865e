from tests.helper import LedgerTest


class Transfer(LedgerTest):
    def test_money_moves(self):
        self.ledger("add 2024-01-05 bank 10")
        self.assertEqual(self.ledger("transfer 2024-01-06 bank cash 4"), ["2\t3"])
        self.assertEqual(self.ledger("balance bank") + self.ledger("balance cash"), ["6.00", "4.00"])

    def test_an_overdraft(self):
        self.ledger("transfer 2024-01-06 bank cash 4", code=1)
