"""The one record of a run, and the state that is folded from it."""
