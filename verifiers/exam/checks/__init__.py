"""Run each check on the base and on the work, and compare the results."""
