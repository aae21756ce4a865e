from driver import LedgerTest


class Remove(LedgerTest):
    def test_only_that_entry_goes(self):
        self.add("2024-01-05 cash 1", "2024-01-05 bank -1", "2024-01-06 cash 4")
        self.ledger("remove 2")
        self.assertEqual(self.ids(), [1, 3])
        self.refused("remove 2", "remove two")

    def test_an_id_is_never_used_again(self):
        self.add("2024-01-05 cash 1")
        self.ledger("remove 1")
        self.assertEqual(self.ledger("add 2024-01-06 cash 1"), ["2"])
