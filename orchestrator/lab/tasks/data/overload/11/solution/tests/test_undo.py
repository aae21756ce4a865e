from tests.helper import LedgerTest


class Undo(LedgerTest):
    def test_the_last_change_is_taken_back(self):
        self.ledger("add 2024-01-05 cash 10")
        self.ledger("add 2024-01-06 cash 5")
        self.ledger("undo")
        self.assertEqual(self.ledger("balance cash"), ["10.00"])
