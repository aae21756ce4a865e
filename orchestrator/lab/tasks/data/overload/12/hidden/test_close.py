from driver import LedgerTest


class Close(LedgerTest):
    def test_no_command_changes_a_closed_day(self):
        self.add("2024-01-05 bank 10")
        self.ledger("close 2024-01-31")
        (self.folder / "in.csv").write_text("date,account,amount,memo\n2024-01-09,cash,2,\n")
        self.refused(
            "add 2024-01-31 bank 1", "transfer 2024-01-06 bank cash 1", "remove 1", "import-csv in.csv"
        )
        self.refused("close 2024-01-30", "close soon")
        self.assertEqual(self.ledger("add 2024-02-01 bank 1"), ["2"])

    def test_undo_opens_the_books_again(self):
        self.ledger("close 2024-01-31")
        self.ledger("undo")
        self.assertEqual(self.ledger("add 2024-01-05 bank 1"), ["1"])
