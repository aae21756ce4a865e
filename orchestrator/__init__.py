"""The agent graph, the ledger, stall policies, the command line and the views."""
