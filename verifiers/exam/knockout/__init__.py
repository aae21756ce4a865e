"""Knock-out: takes the new behaviour out of a tree and leaves its names, to see whether a test notices."""
