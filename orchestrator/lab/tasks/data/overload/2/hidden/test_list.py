from driver import LedgerTest


class List(LedgerTest):
    def test_columns(self):
        self.assertEqual(self.ledger("list"), [])
        self.add("2024-01-05 cash -0.5 'green tea'", "2024-01-06 bank 1200")
        lines = [line.rstrip("\t") for line in self.ledger("list")]
        self.assertEqual(lines, ["1\t2024-01-05\tcash\t-0.50\tgreen tea", "2\t2024-01-06\tbank\t1200.00"])

    def test_in_order_of_id(self):
        self.add("2024-03-01 cash 1", "2024-01-01 cashbox 2", "2024-01-01 cash 3")
        self.assertEqual(self.ids(), [1, 2, 3])
        self.assertEqual(self.ids("list cash"), [1, 3])
