from driver import LedgerTest


class Undo(LedgerTest):
    def test_step_by_step_to_the_start(self):
        self.add("2024-01-05 bank 10")
        self.ledger("transfer 2024-01-06 bank cash 4")
        self.ledger("remove 1")
        for ids in ([1, 2, 3], [1], []):
            self.ledger("undo")
            self.assertEqual(self.ids(), ids)
        self.refused("undo")
        self.assertEqual(self.ledger("add 2024-01-07 cash 1"), ["4"], "an id is never used again")

    def test_a_budget_is_a_change_and_a_question_is_not(self):
        for limit in ("50", "80", ""):
            self.ledger(f"budget food 2024-01 {limit}")
        self.ledger("undo")
        self.assertEqual(self.ledger("budget food 2024-01"), ["50.00"])
