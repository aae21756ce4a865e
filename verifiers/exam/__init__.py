"""The exam: whether the work is accepted, and what shows it done."""
