"""Run a tree of coding agents, with every report checked against receipts."""
