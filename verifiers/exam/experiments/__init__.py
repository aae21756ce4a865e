"""What the checks are worth, found by running them on a tree that was altered on purpose."""
