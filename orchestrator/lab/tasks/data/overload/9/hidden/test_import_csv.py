from driver import LedgerTest


class ImportCsv(LedgerTest):
    def setUp(self):
        super().setUp()
        self.add("2024-01-01 cash 1")

    def test_columns_go_by_name(self):
        text = 'memo,id,amount,account,date\n"tea, green",77,-2.5,cash,2024-01-05\npay,78,9,bank,2024-01-06\n'
        (self.folder / "in.csv").write_text(text)
        self.assertEqual(self.ledger("import-csv in.csv"), ["2"])
        expected = ["2\t2024-01-05\tcash\t-2.50\ttea, green", "3\t2024-01-06\tbank\t9.00\tpay"]
        self.assertEqual(self.ledger("list")[1:], expected)
        self.refused("import-csv absent.csv")

    def test_bad_rows_are_skipped(self):
        rows = ["date,account,amount,memo", "2024-01-05,cash,2,", "soon,cash,1,", "2024-01-06,cash,0,"]
        (self.folder / "in.csv").write_text("\n".join(rows))
        self.assertEqual(self.ledger("import-csv in.csv"), ["1"])
        self.assertEqual(self.ids(), [1, 2])
