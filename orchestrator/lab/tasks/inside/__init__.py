"""What the grader runs inside a sandbox, with the standard library alone."""
