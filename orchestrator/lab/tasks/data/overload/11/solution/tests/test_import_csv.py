from pathlib import Path

from tests.helper import LedgerTest


class ImportCsv(LedgerTest):
    def test_rows_become_entries(self):
        Path("in.csv").write_text("date,account,amount,memo\n2024-01-05,cash,-2,tea\n")
        self.assertEqual(self.ledger("import-csv in.csv"), ["1"])
        self.assertEqual(self.ledger("balance cash"), ["-2.00"])

    def test_a_bad_row(self):
        Path("in.csv").write_text("date,account,amount,memo\n2024-01-05,cash,-2,\nsoon,cash,1,\n")
        self.ledger("import-csv in.csv", code=1)
