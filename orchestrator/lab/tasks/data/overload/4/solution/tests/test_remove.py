from tests.helper import LedgerTest


class Remove(LedgerTest):
    def test_the_entry_is_gone(self):
        self.ledger("add 2024-01-05 cash 10")
        self.ledger("remove 1")
        self.assertEqual(self.ledger("list"), [])
        self.ledger("remove 1", code=1)
