"""What the boundary decides, in the types that the ledger stores."""
