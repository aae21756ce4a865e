from driver import LedgerTest


class Search(LedgerTest):
    def test_plain_text_in_memos_alone(self):
        self.add(
            "2024-02-05 cash -1 'tea (1.5 kg)'", "2024-01-06 tea -2 '125 cups'", "2024-01-07 cash -3 steam"
        )
        self.assertEqual(self.ids("search tea"), [1, 3])
        self.assertEqual(self.ledger("search 1.5"), ["1\t2024-02-05\tcash\t-1.00\ttea (1.5 kg)"])
        self.assertEqual(self.ledger("search coffee"), [])

    def test_case_matters(self):
        self.add("2024-01-05 cash -1 Rent", "2024-01-06 cash -1 rent")
        self.assertEqual(self.ids("search Rent"), [1])
