from tests.helper import LedgerTest


class Search(LedgerTest):
    def setUp(self):
        super().setUp()
        self.ledger("add 2024-01-05 cash -2 'green tea'")

    def test_part_of_a_memo(self):
        self.assertEqual(self.ledger("search tea"), ["1\t2024-01-05\tcash\t-2.00\tgreen tea"])

    def test_case(self):
        self.assertEqual(len(self.ledger("search TEA")), 1)
