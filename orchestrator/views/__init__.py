"""What people see of a run. Every view derives from the ledger."""
