from tests.helper import LedgerTest


class Cli(LedgerTest):
    def test_an_unknown_command_fails(self):
        self.assertEqual(self.ledger("juggle", code=1), [])
