class LedgerError(Exception):
    """The command cannot be carried out."""
