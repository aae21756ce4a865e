"""The checks that an audit adds: its demands, and its repairs to the contract's."""
