import csv

from driver import LedgerTest


class ExportCsv(LedgerTest):
    def test_a_csv_reader_gets_the_entries_back(self):
        self.add("""2024-02-05 cash -2.5 'tea, "green"'""", "2024-01-06 bank 1200")
        expected = [
            ["date", "account", "amount", "memo"],
            ["2024-02-05", "cash", "-2.50", 'tea, "green"'],
            ["2024-01-06", "bank", "1200.00", ""],
        ]
        self.assertEqual(list(csv.reader(self.ledger("export-csv"))), expected)

    def test_an_empty_ledger_has_a_header(self):
        self.assertEqual(len(self.ledger("export-csv")), 1)
