from driver import LedgerTest


class Add(LedgerTest):
    def test_ids_count_up_from_run_to_run(self):
        self.assertEqual(self.ledger("add 2024-02-29 cash 10"), ["1"])
        self.assertEqual(self.ledger("add 2024-01-06 bank -2.5 'green tea'"), ["2"])
        self.assertIn("ledger.json", self.files())

    def test_bad_input_uses_no_id(self):
        self.add("2024-01-05 cash 1")
        self.refused("add 2023-02-29 cash 1", "add 2024-01-05 cash ten", "add 2024-01-05 cash nan")
        self.assertEqual(self.ledger("add 2024-01-05 cash 1"), ["2"])

    def test_the_environment_names_the_file(self):
        self.ledger("add 2024-01-05 cash 1", LEDGER_FILE="other.json")
        self.assertNotIn("ledger.json", self.files())
        self.assertEqual(self.ledger("add 2024-01-05 cash 1", LEDGER_FILE="other.json"), ["2"])

    def test_zero_is_refused(self):
        self.add("2024-01-05 cash 1")
        self.refused("add 2024-01-05 cash 0", "add 2024-01-05 cash -0.00")

    def test_three_decimals_are_rounded(self):
        self.add("2024-01-05 cash 1.005", "2024-01-05 cash -2.665", "2024-01-05 cash 3.0049")
        self.assertEqual([line.split("\t")[3] for line in self.ledger("list")], ["1.01", "-2.67", "3.00"])
