"""Run a command on a git tree and return what happened."""
