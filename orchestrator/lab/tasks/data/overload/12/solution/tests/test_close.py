from tests.helper import LedgerTest


class Close(LedgerTest):
    def test_the_past_is_shut(self):
        self.ledger("close 2024-01-31")
        self.ledger("add 2024-01-31 cash 1", code=1)
        self.assertEqual(self.ledger("add 2024-02-01 cash 1"), ["1"])
