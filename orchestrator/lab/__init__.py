"""Experiments on the product's own graph and boundary: what a stall policy buys, and what it costs."""
