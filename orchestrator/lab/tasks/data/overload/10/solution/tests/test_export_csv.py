from tests.helper import LedgerTest


class ExportCsv(LedgerTest):
    def test_header_and_row(self):
        self.ledger("add 2024-01-05 cash -2 tea")
        self.assertEqual(self.ledger("export-csv"), ["date,account,amount,memo", "2024-01-05,cash,-2.00,tea"])
