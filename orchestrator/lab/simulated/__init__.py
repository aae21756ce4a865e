"""Scripts that stand in for models. Each reply follows from the seed and from what has happened so far."""
