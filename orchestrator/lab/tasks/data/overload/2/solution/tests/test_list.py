from tests.helper import LedgerTest


class List(LedgerTest):
    def test_one_account(self):
        self.ledger("add 2024-01-05 cash -2.5 tea")
        self.ledger("add 2024-01-06 bank 9")
        self.assertEqual(self.ledger("list cash"), ["1\t2024-01-05\tcash\t-2.50\ttea"])

    def test_order(self):
        self.ledger("add 2024-02-01 cash 1")
        self.ledger("add 2024-01-01 cash 1")
        self.assertEqual([line[0] for line in self.ledger("list")], ["1", "2"])
